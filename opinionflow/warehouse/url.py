"""Parse a warehouse URL and connect to it. A URL may contain a password, so messages show it redacted."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import NamedTuple
from urllib.parse import unquote

from opinionflow.errors import InputError, OpinionflowError
from opinionflow.warehouse.backends.base import Database

URL_VARIABLE = "OPINIONFLOW_WAREHOUSE_URL"
POSTGRESQL_SCHEMES = ("postgresql://", "postgres://")
_SUPPORTED_FORMATS = (
    "duckdb:///file.db, duckdb:////absolute/file.db, postgresql://user@host/database "
    "or bigquery://project/dataset"
)
_DUCKDB_URL = re.compile(r"duckdb:///(.*[^/])")
_BIGQUERY_URL = re.compile(r"bigquery://([a-z0-9][a-z0-9.:-]*)/(\w{1,1024})/?", re.ASCII)
# libpq parses an unencoded delimiter in a password as the start of the next component, and quotes that
# component in its error message. This pattern rejects such URLs first.
_POSTGRESQL_URL = re.compile(
    r"""postgres(?:ql)?://
    (?:[^:@/]*(?::(?P<password>[^@/]*))?@)?
    (?P<hosts_and_path>(?:(?:\[[^]@/]*\]|[^][:@/?,]*)(?::\d*)?(?:,|(?=[/?]|$)))+(?:/[^@?]*)?)
    (?:\?(?P<query>\w+=[^&=@]*(?:&\w+=[^&=@]*)*))?""",
    re.VERBOSE,
)
_INVALID_PERCENT_ENCODING = re.compile(r"\s|%(?![0-9a-fA-F]{2})|%00")


class DatabaseUrl(NamedTuple):
    """A parsed warehouse URL."""

    backend: str
    """The name of a module in `opinionflow.warehouse.backends`."""
    display_url: str
    """The URL without credentials or query parameters."""
    target: str
    """The DuckDB file path, the complete PostgreSQL URL, or the BigQuery project."""
    schema: str | None
    secrets: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<DatabaseUrl {self.display_url}>"

    def build_load_error(self, cause: object) -> OpinionflowError:
        """Build the error for a failed load, with every secret in `cause` redacted."""
        message = str(cause).strip()
        for secret in filter(None, self.secrets):
            message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", message)
        return OpinionflowError(f"The load into {self.display_url} failed: {message}")


def parse_database_url(url: str | None, schema: str | None = None) -> DatabaseUrl:
    """Parse the values of `--to` and `--schema`. Raise `InputError` if either is invalid.

    If `url` is None, it is read from `URL_VARIABLE`, which the process list does not show.
    """
    if url is None and not (url := os.environ.get(URL_VARIABLE)):
        raise InputError(f"No warehouse is specified. Add --to URL, or set {URL_VARIABLE}.")
    if schema is not None and not 0 < len(schema.encode()) < 64:
        raise InputError(f"--schema {schema!r} must be 1 to 63 bytes long.")
    if match := _DUCKDB_URL.fullmatch(url):
        if match[1] == ":memory:":
            raise InputError("An in-memory DuckDB database is discarded after the load. Specify a file.")
        return DatabaseUrl("duckdb", url, os.path.abspath(os.path.expanduser(match[1])), schema)
    if match := _BIGQUERY_URL.fullmatch(url):
        if schema not in (None, match[2]):
            raise InputError(f"In BigQuery the schema is the dataset in the URL, {match[2]}. Omit --schema.")
        return DatabaseUrl("bigquery", url, match[1], match[2])
    if url.startswith(POSTGRESQL_SCHEMES):
        return _parse_postgresql_url(url, schema)
    scheme = re.match(r"[\w+]+://", url)
    description = f"{scheme[0]}..." if scheme else "no scheme" if url else "empty"
    raise InputError(f"Unsupported warehouse URL ({description}). Use {_SUPPORTED_FORMATS}.")


def _parse_postgresql_url(url: str, schema: str | None) -> DatabaseUrl:
    match = _POSTGRESQL_URL.fullmatch(url)
    if match is None or _INVALID_PERCENT_ENCODING.search(url):
        raise InputError(
            "Invalid PostgreSQL URL. Use postgresql://user@host:port/database?option=value, and "
            "percent-encode any @ / % & = or space inside a component. A password can be set in PGPASSWORD."
        )
    passwords = [match["password"] or "", *re.findall(r"password=([^&]*)", match["query"] or "")]
    secrets = (*passwords, *map(unquote, passwords), os.environ.get("PGPASSWORD", ""))
    return DatabaseUrl("postgresql", f"postgresql://{match['hosts_and_path']}", url, schema, secrets)


@contextmanager
def open_database(url: DatabaseUrl) -> Iterator[Database]:
    """Connect to `url` for one load. Exiting the context without a commit changes nothing.

    Raises:
        OpinionflowError: The backend's extra is not installed, or its driver raised an error.
    """
    try:
        backend = import_module(f"opinionflow.warehouse.backends.{url.backend}")
    except ImportError as error:
        raise OpinionflowError(
            f"Loading into {url.display_url} requires the extra `{url.backend}` ({error}). In opinionflow's "
            f"source directory, run: pip install '.[{url.backend}]'"
        ) from None
    try:
        with backend.connect(url) as database:
            yield database
    except backend.DRIVER_ERRORS as error:
        raise url.build_load_error(error) from None
