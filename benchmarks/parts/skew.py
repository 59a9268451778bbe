"""Benchmark key skew: the same reviews with 100 per entity, all in one entity, and one per entity."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from benchmarks.job import ROW_COUNT_HEADINGS, format_row_counts, measure_job
from benchmarks.markdown import MEMORY_HEADING, MarkdownWriter, format_number
from benchmarks.recombination import Recombiner
from benchmarks.reviews import read_raw_reviews
from benchmarks.settings import BenchmarkSettings

REVIEW_COUNT = 200_000
_WORDS_PER_REVIEW = 12  # so that most reviews are one sentence
_REFERENCE_ENTITY_SIZE = 100


def run_benchmark(writer: MarkdownWriter, settings: BenchmarkSettings) -> None:
    """Print one row per entity size."""
    reviews = _generate_short_reviews(settings)
    review_count = len(reviews)
    writer.write_paragraph(
        f"{review_count:,} generated reviews of one or two sentences. Each row is one run."
    )
    writer.start_table(["Entities"], ["Seconds", "Relative time", MEMORY_HEADING, *ROW_COUNT_HEADINGS])
    input_path, result_directory = (
        settings.temporary_directory / "skew.csv",
        settings.temporary_directory / "skew",
    )
    seconds = {}
    for entity_size in (_REFERENCE_ENTITY_SIZE, review_count, 1):
        with writer.write_row(f"{-(-review_count // entity_size):,} with {entity_size:,} each") as cells:
            entities = pa.array([f"Hotel {index // entity_size}" for index in range(review_count)])
            pyarrow.csv.write_csv(reviews.append_column("entity", entities), input_path)
            measurement = measure_job([input_path], result_directory)
            seconds[entity_size] = measurement.seconds
            reference_seconds = seconds.get(_REFERENCE_ENTITY_SIZE)
            ratio = f"{measurement.seconds / reference_seconds:.2f}" if reference_seconds else ""
            cells += [format_number(measurement.seconds), ratio, f"{measurement.peak_bytes / 1e9:.2f}"]
            cells += format_row_counts(result_directory)


def _generate_short_reviews(settings: BenchmarkSettings) -> pa.Table:
    """Generate unique texts, since deduplication is per entity and would otherwise vary the workload."""
    reviews = read_raw_reviews(settings.hotels_directory)[: REVIEW_COUNT // 2]
    texts = pc.unique(Recombiner(reviews).generate_texts(0, np.full(3 * REVIEW_COUNT, _WORDS_PER_REVIEW)))
    texts = texts.filter(pc.not_equal(texts, ""))[:REVIEW_COUNT]
    return pa.table({"date": reviews["date"].take(np.arange(len(texts)) % len(reviews)), "text": texts})
