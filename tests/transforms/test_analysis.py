import runpy

import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to

from opinionflow.transforms.analysis import Analyze, Triplets


def test_example_pipeline_counts_complaints(tmp_path):
    input_path, output_path = tmp_path / "in.csv", tmp_path / "complaints.txt"
    rows = ["A,The wifi was terrible.", "A,Awful wifi and rude staff.", "B,The room was lovely.", "B,"]
    input_path.write_text("\n".join(["entity,text", *rows]))
    runpy.run_path("examples/own_pipeline.py")["count_complaints"](str(input_path), str(output_path))
    assert sorted(output_path.read_text().splitlines()) == ["A\tinternet\t2", "A\tstaff\t1"]


def test_analyze_accepts_bare_strings():
    with beam.Pipeline("FnApiRunner") as pipeline:
        # A string of two characters must not be unpacked as a key and a text.
        analyses = pipeline | beam.Create(["The wifi was terrible.", "Hi", None]) | Analyze()
        assert_that(analyses | Triplets() | beam.Map(lambda triplet: triplet.feature), equal_to(["wifi"]))
