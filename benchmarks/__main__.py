"""Run the benchmarks, and print the tables of docs/speed.md."""

import argparse
import os
import platform
import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.markdown import MarkdownWriter
from benchmarks.parts import commands, extractor, jobs, readers, scale, skew
from benchmarks.settings import BenchmarkSettings

DEFAULT_PARTS = {
    "jobs": jobs.run_benchmark,
    "extractor": extractor.run_benchmark,
    "readers": readers.run_benchmark,
    "commands": commands.run_benchmark,
}
PARTS = {**DEFAULT_PARTS, "skew": skew.run_benchmark, "scale": scale.run_benchmark}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the benchmarks named in `argv`. Return 1 if any failed, otherwise 0."""
    args = _parse_arguments(argv)
    writer = MarkdownWriter()
    print(f"{_get_cpu_name()}, {os.cpu_count()} cores, Python {platform.python_version()}.")
    writer.write_paragraph("Each value is the median of its runs, and the range is from minimum to maximum.")
    with tempfile.TemporaryDirectory(prefix="opinionflow-benchmark-") as temporary_directory:
        settings = BenchmarkSettings(
            hotels_directory=args.hotels,
            city_directory=args.hotels / args.city,
            products_path=args.products,
            result_directory=args.result,
            warehouse_urls=args.warehouse,
            output_directory=args.keep,
            temporary_directory=Path(temporary_directory),
            repeat_count=args.repeats,
            scale_factor=args.times,
        )
        for part in args.parts or DEFAULT_PARTS:
            writer.write_paragraph(f"## {part.capitalize()}")
            with writer.catch_failures(part):
                PARTS[part](writer, settings)
    if writer.failures:
        print(f"Failed: {'; '.join(writer.failures)}", file=sys.stderr)
    return int(bool(writer.failures))


def _get_cpu_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""
    fields = dict(re.findall(r"^(model name|cpu family|model)\s*: (.*)", text, re.MULTILINE))
    if len(fields) < 3:
        return platform.processor() or platform.machine()
    # On a virtual machine, the model name may not identify the CPU generation.
    return f"{fields['model name']} (family {fields['cpu family']}, model {fields['model']})"


def _parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)

    def add_option(name: str, default: int | str | Path, metavar: str, help_text: str) -> None:
        help_text = f"{help_text} (default: {default})"
        parser.add_argument(name, type=type(default), default=default, metavar=metavar, help=help_text)

    choices = f"{', '.join(PARTS)} (default: {', '.join(DEFAULT_PARTS)})"
    parser.add_argument("parts", nargs="*", metavar="PART", help=choices)
    add_option(
        "--repeats", 3, "N", "runs per row; the baseline runs a third as often, and skew and scale once"
    )
    add_option("--hotels", Path("out/hotels"), "DIR", "the unpacked TripAdvisor corpus")
    add_option("--city", "montreal", "NAME", "the subdirectory of --hotels to benchmark")
    add_option("--products", Path("../shared/data/amazon-reviews.jsonl.xz"), "FILE", "product reviews")
    add_option("--times", 10, "N", "for scale: the input size, as a multiple of the hotel corpus")
    add_option("--keep", Path("out/benchmark"), "DIR", "for scale: the directory for its input and results")
    parser.add_argument(
        "--result", type=Path, metavar="DIR", help="for commands: run them on a copy of this result"
    )
    parser.add_argument(
        "--warehouse",
        action="append",
        default=[],
        metavar="URL",
        help="for commands: also load this warehouse. Each run leaves a schema named benchmark_*",
    )
    args = parser.parse_args(argv)
    if unknown_parts := [part for part in args.parts if part not in PARTS]:
        parser.error(f"unknown part {unknown_parts[0]!r}: choose from {', '.join(PARTS)}")
    if (minimum := min(args.repeats, args.times)) < 1:
        parser.error(f"--repeats and --times must be at least 1, not {minimum}")
    return args


if __name__ == "__main__":
    sys.exit(main())
