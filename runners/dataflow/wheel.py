"""Build a wheel for Dataflow's workers from the installed package, which may have no source checkout."""

import base64
import hashlib
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from opinionflow.runners.package_files import list_package_files


def build_wheel(output_directory: Path) -> Path:
    """Write a wheel of the installed opinionflow package to `output_directory`, and return its path."""
    package = distribution("opinionflow")
    stem = f"opinionflow-{package.version}"
    metadata = package.read_text("METADATA") or package.read_text("PKG-INFO") or ""
    contents = {name: path.read_bytes() for name, path in list_package_files().items()} | {
        f"{stem}.dist-info/METADATA": metadata.encode(),
        f"{stem}.dist-info/WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record_lines = [
        f"{name},sha256={_compute_record_hash(content)},{len(content)}\n"
        for name, content in contents.items()
    ]
    contents[f"{stem}.dist-info/RECORD"] = "".join([*record_lines, f"{stem}.dist-info/RECORD,,\n"]).encode()
    wheel_path = output_directory / f"{stem}-py3-none-any.whl"
    with ZipFile(wheel_path, "w", ZIP_DEFLATED, compresslevel=1) as wheel:
        for name, content in contents.items():
            wheel.writestr(name, content)
    return wheel_path


def _compute_record_hash(content: bytes) -> str:
    """Return the SHA-256 of `content` in the encoding of a wheel's RECORD file."""
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
