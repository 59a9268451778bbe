"""Count each hotel's complaints by feature, with opinionflow's transforms in a custom Beam pipeline.

python examples/own_pipeline.py examples/reviews.csv out/complaints.txt
"""

import csv
import sys

import apache_beam as beam

from opinionflow.transforms.analysis import Analyze, Triplets


def count_complaints(source: str, output: str) -> None:
    with open(source, encoding="utf-8", newline="") as file:
        reviews = [(row["entity"], row["text"]) for row in csv.DictReader(file)]
    # FnApiRunner executes in this process. Replace it to use another runner.
    with beam.Pipeline("FnApiRunner") as pipeline:
        _ = (
            pipeline
            | beam.Create(reviews)
            | Analyze(features=["room", "staff", "breakfast", "internet: wifi"])
            | Triplets()
            | beam.Filter(lambda item: item[1].salient_feature and item[1].polarity < 0)
            | beam.MapTuple(lambda hotel, triplet: (hotel, triplet.salient_feature))
            | beam.combiners.Count.PerElement()
            | beam.MapTuple(lambda key, count: f"{key[0]}\t{key[1]}\t{count}")
            | beam.io.WriteToText(output, shard_name_template="")
        )


if __name__ == "__main__":
    count_complaints(*sys.argv[1:])
