"""Small invented data in the layouts that evaluation reads."""

import json

import pyarrow as pa

from opinionflow.results.reader import Results
from opinionflow.results.schemas import TABLE_COLUMNS
from opinionflow.results.store import ResultStore
from tests.manifests import write_test_manifest

SURVEY = """\
REVIEW_ID\tFEATURE\tHUMAN_1\tHUMAN_1\tHUMAN_2\t \tSystem
Rev1b - feature1\tInternet\t1\t0.5\t1\t\t0.25
Rev1b - feature2\tpool\tNA\tNA\t0.5\t\tNA
rev7common - feature1\tstaff\t-1\t-1\t-0.5\t\t0.125
GENDER\t\tM\tF\tF\t\t-

"""


def write_survey(directory, results=SURVEY, encoding="utf-8"):
    texts = {
        "reviews_A/Rev7common.txt": "The waiter was rude.",
        "reviews_B/rev1B.txt": "The wifi was excellent.",
    }
    for name, text in texts.items():
        (directory / "review_corpus" / name).parent.mkdir(parents=True)
        (directory / "review_corpus" / name).write_text(text)
    (directory / "survey_results_B.txt").write_bytes(results.encode(encoding))
    return directory


def write_triplets(path, feature="room", sentiment="positive"):
    triplet = {"feature": [4, 8], "opinion": [13, 22], "sentiment": sentiment}
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"text": f"The {feature} was excellent.", "triplets": [triplet]}) + "\n")
    return path


def write_ratings(path, ratings):
    """Write `ratings`, which maps each hotel to its room, service, location and value ratings."""
    rows = (f"{hotel},{','.join(map(str, values))}\n" for hotel, values in ratings.items())
    path.write_text("doc_id,ROOM,SERVICE,LOCATION,VALUE\n" + "".join(rows))
    return path


def write_result(directory, method="rules", features=None, tables=None):
    """Write a committed result whose tables contain exactly the rows in `tables`."""
    store, rows = ResultStore(str(directory)), dict.fromkeys(TABLE_COLUMNS, ()) | (tables or {})
    parts = [
        store.write_part(name, pa.Table.from_pylist(rows[name], store.output_schema.get_table_schema(name)))
        for name in rows
    ]
    table_paths = {part.table_name: [part.path] for part in parts}
    write_test_manifest(
        str(directory), table_paths, {"reviews": len(rows["reviews"])}, method=method, features=features
    )
    return Results(directory)
