import hashlib

import pytest

from opinionflow.errors import InputError
from training.extractor.datasets import read_rows
from training.extractor.sources import OWN_LABELS, resolve_reference

FILES = {"apps.jsonl": ["{}", '{"text": "It keeps crashing."}'], "london/inn": ["", "May 1\tOh\tkeeps"]}
REFERENCE = {"line": 1, "sha256": hashlib.sha256(b"keeps").hexdigest()[:12], "triplets": []}


@pytest.mark.parametrize(("source", "span"), [("apps.jsonl", [3, 8]), ("london/inn", [9, 14])])
def test_resolve_reference(source, span):
    assert resolve_reference(REFERENCE | {"source": source, "range": span}, FILES) == {
        "text": "keeps",
        "triplets": [],
    }


def test_resolve_reference_changed_source():
    with pytest.raises(InputError, match="not the text that was labelled"):
        resolve_reference(REFERENCE | {"source": "apps.jsonl", "range": [2, 7]}, FILES)


def test_invented_labels_are_valid():
    assert len(read_rows(OWN_LABELS / "invented.train.jsonl", labelled=True)) > 300
