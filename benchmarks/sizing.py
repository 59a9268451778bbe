"""Measure a run, and extrapolate its costs to larger corpora for the sizing table of docs/clusters.md."""

import argparse
import math
import resource
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

import opinionflow
from opinionflow.columnar import explode_column, hash_rows
from opinionflow.keys import PAIR_KEY
from opinionflow.mining.methods import DEFAULT_METHOD, METHODS
from opinionflow.results.reader import Results
from opinionflow.results.store import ResultStore
from opinionflow.runners.driver.progress import Progress

CORPUS_SIZES = (259_000, 10_000_000, 1_000_000_000)
# So small that its run time estimates the fixed startup cost.
_STARTUP_INPUT = Path(__file__).parents[1] / "examples" / "reviews.csv"
_MIN_INPUT_RATIO = 4  # to `_STARTUP_INPUT`; below it, timing noise dominates the difference of the two runs


class _ShuffleSizeMonitor(Progress):
    """Track the peak size of `scratch/`. No file is deleted during a run, so it equals the shuffled bytes."""

    def __init__(self, output_directory: Path) -> None:
        self.output_directory, self.peak_bytes = output_directory, 0

    def mined(self, records: int) -> None:
        with suppress(FileNotFoundError):
            self.peak_bytes = max(self.peak_bytes, _get_directory_size(self.output_directory / "scratch"))


def main() -> None:
    """Print the estimated costs for each of `CORPUS_SIZES`."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sizing", description=__doc__)
    parser.add_argument("input", nargs="+")
    parser.add_argument("--output", type=Path, required=True, help="the output directory of the measured run")
    parser.add_argument("--method", choices=METHODS, default=DEFAULT_METHOD)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        results, startup_seconds = _measure_run(
            [str(_STARTUP_INPUT)], Path(directory), args.method, Progress()
        )
        startup_record_count = results.typed_manifest.counts.record_count
    monitor = _ShuffleSizeMonitor(args.output)
    results, seconds = _measure_run(args.input, args.output, args.method, monitor)
    record_count = results.typed_manifest.counts.record_count
    if record_count < (min_record_count := _MIN_INPUT_RATIO * startup_record_count):
        parser.error(f"the input has {record_count:,} records, but the model needs {min_record_count:,}")
    store = ResultStore(str(args.output))
    facts = pa.concat_tables(
        store.read_table(path, ["nouns", "edges"]) for path in results.typed_manifest.facts_paths
    )
    estimate_noun_count = fit_heaps_law(facts, "nouns", ["feature"])
    estimate_pair_count = fit_heaps_law(facts, "edges", list(PAIR_KEY))
    features = results.table("features")
    result_bytes = _get_directory_size(args.output / "facts") + _get_directory_size(args.output / "tables")
    seconds_per_record = (seconds - startup_seconds) / (record_count - startup_record_count)
    cost_models: dict[str, Callable[[int], float]] = {
        "Core-hours": lambda size: seconds_per_record * size / 3600,
        "Shuffled through files, GB": lambda size: monitor.peak_bytes / record_count * size / 1e9,
        "Result, GB": lambda size: result_bytes / record_count * size / 1e9,
        "Nouns, millions": lambda size: estimate_noun_count(size) / 1e6,
        "Pairs, millions": lambda size: estimate_pair_count(size) / 1e6,
        "Pair vector, MB": lambda size: estimate_pair_count(size) * 8 / 1e6,
        "Ranking of nouns, MB": lambda size: (
            estimate_noun_count(size) * features.nbytes / len(features) / 1e6
        ),
    }
    print(
        f"{record_count:,} records, {seconds:.1f} core-seconds, {startup_seconds:.1f} for the example input"
    )
    print("| Reviews |", *(f"{size:,} |" for size in CORPUS_SIZES))
    for name, estimate_cost in cost_models.items():
        print(f"| {name} |", *(f"{float(f'{estimate_cost(size):.2g}'):,g} |" for size in CORPUS_SIZES))


def fit_heaps_law(facts: pa.Table, column: str, key: list[str]) -> Callable[[int], float]:
    """Return a function from record count to the number of distinct `key` values in `facts[column]`.

    The exponent is fitted to two points: a random half of the records, and all of them.
    """
    rows = explode_column(facts.select([column]).append_column("row", pa.array(range(len(facts)))), column)
    hashes = hash_rows(rows, key)
    sample_indices = np.random.default_rng(0).permutation(len(facts))[: len(facts) // 2]
    distinct_count = len(np.unique(hashes))
    sample_distinct_count = len(np.unique(hashes[np.isin(rows["row"].to_numpy(), sample_indices)]))
    exponent = math.log2(distinct_count / sample_distinct_count)
    print(f"{column}: {distinct_count:,} distinct, growth exponent {exponent:.2f}")
    return lambda record_count: distinct_count * (record_count / len(facts)) ** exponent


def _measure_run(
    inputs: list[str], output_directory: Path, method: str, progress: Progress
) -> tuple[Results, float]:
    # A single worker runs in the executor's subprocess, which RUSAGE_CHILDREN includes once it has exited.
    start_seconds = _get_cpu_seconds()
    results = opinionflow.run(inputs, output_directory, method=method, workers=1, progress=progress)
    return results, _get_cpu_seconds() - start_seconds


def _get_cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def _get_directory_size(directory: Path) -> int:
    return sum(path.stat().st_size for path in directory.rglob("*") if path.is_file())


if __name__ == "__main__":
    main()
