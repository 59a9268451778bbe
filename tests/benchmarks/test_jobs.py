import json
from pathlib import Path
from types import SimpleNamespace

import pyarrow as pa
import pytest

from benchmarks.measure import Measurement
from benchmarks.parts import jobs
from opinionflow.mining.rules import spacy_model


def read_shard(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def test_write_shards_balances_character_counts(tmp_path):
    texts = ["Café\nA long review", "Fine", "Good", "Nice", "Okay", "Last"]
    paths = jobs.write_shards(texts, tmp_path)
    assert [read_shard(path) for path in paths] == [texts[:1], texts[1:]]


def test_baseline_parses_shard_and_rejects_invalid_json(tmp_path):
    from benchmarks import baseline

    path, _ = jobs.write_shards(["The room was clean."], tmp_path)
    baseline.main(spacy_model.locate_model(None), path)
    path.write_text(path.read_text() + "not JSON\n")
    with pytest.raises(json.JSONDecodeError):
        baseline.main(spacy_model.locate_model(None), path)


def test_run_interleaved_alternates_methods_and_baseline(tmp_path, monkeypatch):
    calls = []

    def record_job(inputs, output_directory, method="learned", worker_count=2):
        calls.append((method, worker_count))
        return Measurement(1, 1)

    def record_commands(commands, environment):
        calls.append([read_shard(command[-1]) for command in commands])
        return Measurement(1, 1)

    results = SimpleNamespace(table={"reviews": pa.table({"text": ["Good", "Bad"]})}.get)
    monkeypatch.setattr(jobs, "measure_job", record_job)
    monkeypatch.setattr(jobs, "measure_commands", record_commands)
    monkeypatch.setattr(jobs, "opinionflow", SimpleNamespace(open=lambda directory: results))
    settings = SimpleNamespace(city_directory=Path("city"), temporary_directory=tmp_path, repeat_count=2)
    jobs.run_interleaved(Path("city"), settings)

    job_calls = [("learned", 2), ("rules", 2), ("learned", 1)]
    assert calls == [*job_calls, [["Good"], ["Bad"]], *job_calls]
