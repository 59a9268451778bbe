"""Mine features, opinions and their reliability from customer reviews.

>>> opinionflow.analyze("The room was lovely but the wifi was slow.").triplets
>>> results = opinionflow.run("reviews.csv", "out")
>>> opinionflow.open("out").table("summary")
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from opinionflow.errors import InputError, OpinionflowError

if TYPE_CHECKING:
    from opinionflow.analysis import Analyses, Analysis, Triplet, analyze
    from opinionflow.analysis.rising_themes import compare_themes
    from opinionflow.exports.exporter import export
    from opinionflow.mining.methods import Method
    from opinionflow.report.render import write_report
    from opinionflow.results.reader import Results
    from opinionflow.results.reader import Results as open
    from opinionflow.runners.driver.forget import forget
    from opinionflow.runners.driver.progress import Progress
    from opinionflow.runners.driver.run import run
    from opinionflow.warehouse.loader import load

__all__ = [
    "Analyses",
    "Analysis",
    "InputError",
    "Method",
    "OpinionflowError",
    "Progress",
    "Results",
    "Triplet",
    "analyze",
    "compare_themes",
    "export",
    "forget",
    "load",
    "open",
    "run",
    "write_report",
]

# ONNX Runtime reads this at import, before `disable_telemetry_events` could be called.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# Imported on first use, to keep start-up short.
_LAZY_ATTRIBUTES = {
    **{name: ("analysis", name) for name in ("Analyses", "Analysis", "Triplet", "analyze")},
    "Method": ("mining.methods", "Method"),
    "Progress": ("runners.driver.progress", "Progress"),
    "Results": ("results.reader", "Results"),
    "compare_themes": ("analysis.rising_themes", "compare_themes"),
    "export": ("exports.exporter", "export"),
    "forget": ("runners.driver.forget", "forget"),
    "load": ("warehouse.loader", "load"),
    "open": ("results.reader", "Results"),
    "run": ("runners.driver.run", "run"),
    "write_report": ("report.render", "write_report"),
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_ATTRIBUTES:
        raise AttributeError(f"module 'opinionflow' has no attribute {name!r}")
    module, attribute = _LAZY_ATTRIBUTES[name]
    return getattr(import_module(f"opinionflow.{module}"), attribute)


def __dir__() -> list[str]:
    return __all__
