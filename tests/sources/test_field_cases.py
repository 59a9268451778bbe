import json
from pathlib import Path

import pytest

from opinionflow.mining.cleaning.fields import clean_fields

CASES_DIRECTORY = Path(__file__).parent / "field-cases"
CASE_PATHS = sorted(path for path in CASES_DIRECTORY.iterdir() if not path.name.endswith(".expected.json"))


@pytest.mark.parametrize("path", CASE_PATHS, ids=lambda path: path.name)
def test_read_records_returns_expected_reviews_for_field_case(read_records, path):
    expected = json.loads(Path(f"{path}.expected.json").read_text(encoding="utf-8"))
    reviews = []
    for record in read_records(path):
        text = "\n".join(filter(None, clean_fields(record).values()))
        values = record | {"text": text, "date": str(record["date"])}
        review = {key: values[key] for key in expected[0]}
        if review not in reviews:  # the job removes duplicates later
            reviews.append(review)
    assert reviews == expected
