"""Benchmarks for docs/speed.md. See `python -m benchmarks --help`. This package is not installed."""

import os

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
