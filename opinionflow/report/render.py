"""Write the report as one HTML file with inline data, scripts and style sheet."""

import base64
import hashlib
import os
from collections.abc import Sequence
from datetime import date, datetime
from importlib.resources import files

import numpy as np
from jinja2 import Environment, StrictUndefined

from opinionflow import storage
from opinionflow.errors import InputError
from opinionflow.report.content import ReportContent, build_content
from opinionflow.report.encoding import encode_integers, encode_json
from opinionflow.report.limits import MAX_REPORT_BYTES, MIN_QUOTES, choose_limits
from opinionflow.report.quotes import Quotes
from opinionflow.report.selection import ReportOptions, select_reviews
from opinionflow.results.reader import Results

_VENDOR_SCRIPTS = ("vendor/d3-7.9.2.min.js", "vendor/plot-0.6.19.min.js")
# These are concatenated in this order, and share one lexical scope.
_PAGE_SCRIPTS = {
    "model": ("data", "route", "scope", "periods", "scores", "rising", "themes", "quotes"),
    "widgets": (
        "elements",
        "formatting",
        "marks",
        "trend",
        "search",
        "filters",
        "download",
        "omissions",
        "themes",
        "quotes",
    ),
    "views": (
        "overview",
        "scores",
        "lists",
        "theme",
        "feature",
        "score-trend",
        "heatmap",
        "versions",
        "compare",
        "quotes",
        "main",
    ),
}


def write_report(
    results: Results | str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    entities: str | Sequence[str] = (),
    by: str | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
) -> None:
    """Write the report of a result as one self-contained HTML file.

    Args:
        results: An open result, or the output directory of a run.
        output: The local path, `gs://` URL or `s3://` URL of the file. An existing file is replaced.
        entities: The entities to report on. By default, all entities.
        by: A `--keep` column whose values are compared instead of entities.
        since: The first day to include, as a date or `YYYY-MM-DD`. Undated reviews are then excluded.
        until: The last day to include, likewise.

    Raises:
        InputError: If `output` is a directory or lacks an HTML extension, the result is missing or has no
            reviews in the date range, an entity is not in the result, or `by` is not a `--keep` column.
    """
    location = storage.make_absolute(output)
    if not location.lower().endswith((".html", ".htm")):
        raise InputError(f"The output path {os.fspath(output)} must end in .html, such as report.html.")
    if storage.is_local(location) and os.path.isdir(location):
        raise InputError(f"The output path {os.fspath(output)} is a directory. Specify a file path.")
    results = results if isinstance(results, Results) else Results(results)
    entity_names = [entities] if isinstance(entities, str) else list(entities)
    options = ReportOptions(entity_names, by, _parse_date(since, "--since"), _parse_date(until, "--until"))
    selection = select_reviews(results, options)
    html = render_html(build_content(results, selection, choose_limits(len(selection.selected_reviews))))
    with storage.write_atomically(location) as file:
        file.write(html)


def render_html(content: ReportContent) -> bytes:
    """Render `content` as a UTF-8 HTML document, with as many quotes as fit in `MAX_REPORT_BYTES`.

    User text cannot become markup: the template escapes the preview, and the data is base64-encoded.
    """
    page_script = "\n".join(
        _read_static_file(f"{directory}/{name}.js")
        for directory, names in _PAGE_SCRIPTS.items()
        for name in names
    )
    scripts = [
        *map(_read_static_file, _VENDOR_SCRIPTS),
        f'(async () => {{\n"use strict";\n{page_script}}})();',
    ]
    environment = Environment(autoescape=True, undefined=StrictUndefined)
    template = environment.from_string(
        _read_static_file("report.html"),
        globals={
            "metadata": content.metadata,
            "preview": content.preview,
            "style": _read_static_file("style.css"),
            "scripts": scripts,
            "hashes": [
                base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts
            ],
            "notice": _read_static_file("vendor/NOTICE"),
        },
    )
    blocks = {name: encode_integers(column) for name, column in content.columns.items()}
    blocks["metadata"] = encode_json(content.metadata)
    quote_count = len(content.quotes.excerpts)
    while True:
        quote_blocks = _encode_quotes(content.quotes, quote_count)
        html = template.render(blocks=blocks | quote_blocks).encode()
        excess = len(html) - MAX_REPORT_BYTES
        if excess <= 0 or quote_count <= MIN_QUOTES:
            return html
        excess_share = excess / sum(map(len, quote_blocks.values()))
        quote_count = max(MIN_QUOTES, int(quote_count * (0.98 - excess_share)))


def _encode_quotes(quotes: Quotes, quote_count: int) -> dict[str, str]:
    """Encode the first `quote_count` quotes, sorted so that similar ones are adjacent and compress well."""
    columns = {name: column[:quote_count] for name, column in quotes.columns.items()}
    order = np.lexsort([columns[name] for name in ("review", "salient_feature", "theme")])
    blocks = {f"quotes.{name}": encode_integers(column[order]) for name, column in columns.items()}
    return blocks | {"excerpts": encode_json([quotes.excerpts[index] for index in order.tolist()])}


def _parse_date(value: date | str | None, option: str) -> date | None:
    if not isinstance(value, str):
        return value.date() if isinstance(value, datetime) else value
    try:
        return date.fromisoformat(value)
    except ValueError:
        raise InputError(f"{option} {value!r} is not a date. Use the form YYYY-MM-DD.") from None


def _read_static_file(name: str) -> str:
    return files("opinionflow.report").joinpath(f"static/{name}").read_text(encoding="utf-8")
