"""The benchmarks that `python -m benchmarks PART` selects. Each module defines `run_benchmark`."""
