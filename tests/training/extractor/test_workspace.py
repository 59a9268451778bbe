import pytest

from opinionflow.errors import InputError
from training.extractor.settings import TrainingSettings
from training.extractor.workspace import claim_work_directory

pytestmark = pytest.mark.training


def test_claim_work_directory_accepts_only_its_run(data_directory, tmp_path):
    work_directory = tmp_path / "work"
    claim_work_directory(work_directory, data_directory, TrainingSettings())
    claim_work_directory(work_directory, data_directory, TrainingSettings(student="large"))
    with pytest.raises(InputError, match="differs in: seed"):
        claim_work_directory(work_directory, data_directory, TrainingSettings(seed=1))
    (data_directory / "excluded/secrets.jsonl").write_text("")
    with pytest.raises(InputError, match="differs in: data"):
        claim_work_directory(work_directory, data_directory, TrainingSettings())


def test_claim_work_directory_with_other_files(data_directory):
    with pytest.raises(InputError, match="holds other files"):
        claim_work_directory(data_directory, data_directory, TrainingSettings())
