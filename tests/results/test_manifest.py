import json
from pathlib import Path

import msgspec
import numpy as np
import pytest

from opinionflow.errors import InputError
from opinionflow.results.manifest import SkippedFileEntry, read_manifest, write_manifest
from tests.manifests import write_test_manifest
from tests.results.helpers import commit_text

FIXTURE_RESULT = Path(__file__).parent / "format-1" / "result"


def test_manifest_round_trip_preserves_format_1_bytes(tmp_path):
    write_manifest(str(tmp_path), read_manifest(str(FIXTURE_RESULT)))
    assert (tmp_path / "manifest.json").read_bytes() == (FIXTURE_RESULT / "manifest.json").read_bytes()


def test_changes_serialises_skipped_files_and_same_text_reviews():
    changes = msgspec.structs.replace(
        read_manifest(str(FIXTURE_RESULT)).changes,
        skipped_files=[SkippedFileEntry("a.csv", "no text")],
        same_text_reviews=[],
    )
    document = msgspec.to_builtins(changes)
    assert document["passed_over"] == [{"file": "a.csv", "reason": "no text"}]
    assert document["same_text"] == []


def test_manifest_round_trip_accepts_numpy_scalars_and_integral_floats(tmp_path):
    write_test_manifest(tmp_path, {}, rating_scale=np.float64(5), keep=[np.str_("brand")], min_features=10.0)
    settings = read_manifest(str(tmp_path)).settings
    assert (settings.rating_scale, settings.keep, settings.min_features) == (5.0, ["brand"], 10)


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"name": "a web app"}, "not the manifest"),
        ([], "not the manifest"),
        ({"format": 1, "tables": {}}, "not the manifest"),
        ({"format": 2}, "format 2.*Upgrade"),
    ],
)
def test_unsupported_manifest_blocks_commit(tmp_path, document, message):
    (tmp_path / "manifest.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=message):
        commit_text(tmp_path, "new")
