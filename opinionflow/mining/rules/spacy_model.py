"""Locate a spaCy model, downloading the default one on first use. This module avoids spaCy's slow import."""

import asyncio
import hashlib
import importlib.util
import json
import os
import shutil
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from filelock import FileLock

from opinionflow import storage
from opinionflow.errors import InputError, OpinionflowError

_DEFAULT_MODEL_NAME = "en_core_web_sm"
_DEFAULT_MODEL_VERSION = "3.8.0"
_CONDA_CHANNEL = "conda-forge"
_PACKAGE_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"
_DOWNLOAD_TIMEOUT_SECONDS = 600
# One component of each group is required. Without parts of speech or lemmas, opinions are silently missed.
_REQUIRED_COMPONENTS = (
    ("tagger",),
    ("parser", "beam_parser"),
    ("attribute_ruler", "morphologizer"),
    ("lemmatizer", "trainable_lemmatizer"),
)


def locate_model(model: str | None) -> str:
    """Return the model directory to pass to `spacy.load`.

    Args:
        model: The name of an installed model, a model directory, or None for the default model.

    Raises:
        InputError: `model` does not exist, is not English, or lacks a required component.
        OpinionflowError: The default model cannot be downloaded.
    """
    if model is None:
        return str(_ensure_default_model())
    directory = _resolve_model_directory(model)
    meta = _read_meta(directory)
    if meta.get("lang") != "en":
        raise InputError(
            f"The spaCy model {model} has the language {meta.get('lang')!r}. Specify an English model."
        )
    pipeline = meta.get("pipeline", ())
    if missing := [names[0] for names in _REQUIRED_COMPONENTS if set(names).isdisjoint(pipeline)]:
        raise InputError(
            f"The spaCy model {model} has no {' and no '.join(missing)}. Specify a model that "
            f"predicts tags, parts of speech, lemmas and dependencies, such as {_DEFAULT_MODEL_NAME}."
        )
    return str(directory)


def describe_model(model: str | None) -> dict[str, str]:
    """Identify a model independently of its path.

    Args:
        model: The name of an installed model, a model directory, or None for the default model.

    Returns:
        The model's "name", "version" and content "sha256".

    Raises:
        InputError: `model` does not exist, is not English, or lacks a required component.
    """
    if model is None:
        return {"name": _DEFAULT_MODEL_NAME, "version": _DEFAULT_MODEL_VERSION, "sha256": _PACKAGE_SHA256}
    directory = Path(locate_model(model))
    meta = _read_meta(directory)
    return {
        "name": f"en_{meta.get('name')}",
        "version": str(meta.get("version")),
        "sha256": _hash_directory(directory),
    }


def _resolve_model_directory(model: str) -> Path:
    package = importlib.util.find_spec(model) if model.isidentifier() else None
    if package and package.origin and Path(package.origin).with_name("meta.json").is_file():
        root = Path(package.origin).parent
    elif model and os.path.isdir(os.path.expanduser(model)):
        root = Path(model).expanduser().absolute()
    else:
        raise InputError(
            f"{model!r} is neither an installed spaCy model nor a directory. "
            f"Install it, or omit --model to use {_DEFAULT_MODEL_NAME}."
        )
    if (root / "config.cfg").is_file():
        return root
    # A packaged model stores its files in a subdirectory.
    meta = _read_meta(root)
    directory = root / f"{meta.get('lang')}_{meta.get('name')}-{meta.get('version')}"
    if not (directory / "config.cfg").is_file():
        raise InputError(
            f"{root} is not a spaCy model: it has no config.cfg. Specify the directory that contains it."
        )
    return directory


def _read_meta(directory: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((directory / "meta.json").read_bytes()))
    except (OSError, TypeError, ValueError) as error:
        raise InputError(
            f"{directory} is not a spaCy model: its meta.json cannot be read ({error}). "
            "Specify a directory written by spaCy's `to_disk`."
        ) from error


def _hash_directory(directory: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(directory.rglob("*")):
        relative_path = path.relative_to(directory)
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in relative_path.parts):
            with path.open("rb") as file:
                file_digest = hashlib.file_digest(file, "sha256").digest()
            digest.update(os.fsencode(relative_path.as_posix()) + file_digest)
    return digest.hexdigest()


def _ensure_default_model() -> Path:
    """Return the default model's directory in the cache, downloading the model if it is absent."""
    directory = storage.get_cache_directory() / f"{_DEFAULT_MODEL_NAME}-{_DEFAULT_MODEL_VERSION}"
    if not directory.is_dir():
        try:
            _install_default_model(directory)
        except Exception as error:  # py-rattler's exceptions have no common base class.
            raise OpinionflowError(
                f"Cannot download the spaCy model {_DEFAULT_MODEL_NAME} {_DEFAULT_MODEL_VERSION} from "
                f"{_CONDA_CHANNEL} to {directory.parent}: {str(error) or type(error).__name__}. "
                "The download is needed only once. Check the network connection, set OPINIONFLOW_CACHE "
                "to a writable directory, or specify a model with --model."
            ) from error
    return directory


def _install_default_model(directory: Path) -> None:
    """Create `directory` atomically, tolerating concurrent downloads and files left by an aborted one."""
    directory.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{directory}.lock"):
        if directory.is_dir():
            return
        staging_directory = Path(f"{directory}.partial")
        shutil.rmtree(staging_directory, ignore_errors=True)
        try:
            _run_coroutine(asyncio.wait_for(_download_package(staging_directory), _DOWNLOAD_TIMEOUT_SECONDS))
            package_directory = staging_directory / "package" / "site-packages" / _DEFAULT_MODEL_NAME
            (package_directory / directory.name).rename(directory)
        finally:
            shutil.rmtree(staging_directory, ignore_errors=True)


def _run_coroutine(coroutine: Coroutine[Any, Any, None]) -> None:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        asyncio.run(coroutine)
    else:  # A loop is running, as in a notebook. Only then use a thread, which Ctrl-C cannot interrupt.
        with ThreadPoolExecutor(1) as executor:
            executor.submit(asyncio.run, coroutine).result()


async def _download_package(output_directory: Path) -> None:
    from rattler import Client, Gateway, package_streaming

    expected_digest = bytes.fromhex(_PACKAGE_SHA256)
    match_spec = f"spacy-model-{_DEFAULT_MODEL_NAME} =={_DEFAULT_MODEL_VERSION}"
    gateway = Gateway(cache_dir=output_directory / "index")
    [records] = await gateway.query([_CONDA_CHANNEL], ["noarch"], [match_spec], recursive=False)
    urls = [record.url for record in records if record.sha256 == expected_digest]
    if not urls:
        raise LookupError(f"the channel lists no package with the SHA-256 {_PACKAGE_SHA256}")
    # py-rattler accepts an expected hash as an argument, but does not enforce it.
    actual_digest, _ = await package_streaming.download_and_extract(
        Client(), urls[0], output_directory / "package"
    )
    if actual_digest != expected_digest:
        raise ValueError(f"the download has the SHA-256 {actual_digest.hex()}, not {_PACKAGE_SHA256}")
