import pytest

from training.extractor.cli import main


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["train", "data", "--work", "work", "--student-epochs", "0"],
            "--student-epochs is 0, and must be greater than 0",
        ),
        (["train", "data", "--work", "work", "--teacher-seconds", "nan"], "--teacher-seconds is nan"),
        (["fine-tune", "labels.jsonl", "--seed", "-1"], "--seed is -1, and must be at least 0"),
        (["prepare", "missing"], "missing has no model-labelled/unlabelled.jsonl"),
    ],
)
def test_main_invalid_argument(arguments, message, tmp_path, capsys):
    assert main([*arguments, "--output", str(tmp_path / "output")]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "output").exists()


def test_main_output_is_file(tmp_path, capsys):
    (tmp_path / "model").touch()
    assert main(["train", "data", "--work", "work", "--output", str(tmp_path / "model")]) == 2
    assert "is a file" in capsys.readouterr().err
