"""The planning pass over each file: format detection, profiling and schema inference."""

import io
import posixpath
from dataclasses import replace
from typing import BinaryIO

from msgspec import Struct, field

from opinionflow.errors import InputError
from opinionflow.sources.archives import is_unsupported_archive
from opinionflow.sources.formats.detect import UNSUPPORTED_SPREADSHEET_SUFFIXES, create_readers
from opinionflow.sources.formats.table import TableReader
from opinionflow.sources.formats.text_files import TextFileReader, TextLinesReader, infer_txt_units
from opinionflow.sources.inference.column_aliases import find_column, format_column_list
from opinionflow.sources.inference.file_schema import SchemaInferrer
from opinionflow.sources.inference.history import HeaderChoices, compute_header_digest
from opinionflow.sources.inference.profile import FileProfile
from opinionflow.sources.inference.reconciliation import FileChoices, find_inconsistent_files
from opinionflow.sources.inference.text_roles import UnknownTextColumnError
from opinionflow.sources.opener import FileSource, SourceOpener, wrap_read_errors
from opinionflow.sources.options import ReadOptions
from opinionflow.sources.rows import FILE_START, NoReviewsError, RowReader
from opinionflow.sources.splitting import FilePlan, FileStats


class SkippedFile(Struct, frozen=True):
    """A file or worksheet without reviews, as stored in the manifest's `passed_over`."""

    name: str = field(name="file")
    reason: str = field(name="reason")


class InputScanner:
    """An accumulator of the statistics and inferred schemas of all input files of one run."""

    def __init__(self, inferrer: SchemaInferrer, is_append: bool) -> None:
        self.file_stats: list[FileStats] = []
        self.skipped_files: list[SkippedFile] = []
        self.schema_history = inferrer.history  # extended by `reconcile_schemas`
        self._inferrer = inferrer
        self._options = inferrer.options
        self._file_choices: list[FileChoices] = []  # for each of `file_stats`
        self._skipped_header_digests: list[str] = []
        self._is_append = is_append
        self._column_names: dict[str, None] = {}  # an ordered set, over all files

    def scan_source(self, source: FileSource, stream: BinaryIO) -> None:
        """Add `source`, or each of its worksheets, to `file_stats` or `skipped_files`.

        Raises:
            InputError: The file is invalid, or its schema is ambiguous.
        """
        try:
            readers = create_readers(source, stream, self._options)
        except NoReviewsError as error:
            if self._is_append and is_unsupported_archive(source, stream):
                raise InputError(
                    "the archive's format is unsupported. Extract it, or remove it from the input."
                ) from error
            # Such a file probably contains reviews, which the result would lack.
            if source.base_name.lower().endswith(UNSUPPORTED_SPREADSHEET_SUFFIXES):
                raise InputError(f"the file is {error}.") from error
            self.skipped_files.append(SkippedFile(source.name, str(error)))
            return
        has_multiple_sheets = len(readers) > 1
        for sheet_name, reader in readers.items():
            name = f"{source.name}[{sheet_name}]" if has_multiple_sheets else source.name
            try:
                stats, choices = self._scan_rows(name, source, reader, stream)
            except InputError as error:
                is_notes_sheet = has_multiple_sheets and isinstance(error, UnknownTextColumnError)
                if not is_notes_sheet and not isinstance(error, NoReviewsError):
                    prefix = f"in the sheet {sheet_name!r}, " if has_multiple_sheets else ""
                    raise InputError(f"{prefix}{error}") from error
                self.skipped_files.append(SkippedFile(name, str(error).rstrip(".")))
            else:
                self.file_stats.append(stats)
                self._file_choices.append(choices)

    def scan_table(self, name: str, reader: TableReader) -> None:
        """Add an in-memory table to `file_stats` or `skipped_files`. It raises as `scan_source` does."""
        try:
            stats, choices = self._scan_rows(name, FileSource(name, ()), reader, io.BytesIO())
        except NoReviewsError as error:
            self.skipped_files.append(SkippedFile(name, str(error).rstrip(".")))
        else:
            self.file_stats.append(stats)
            self._file_choices.append(choices)

    def _scan_rows(
        self,
        name: str,
        source: FileSource,
        reader: RowReader,
        stream: BinaryIO,
        shared_choices: HeaderChoices | None = None,
    ) -> tuple[FileStats, FileChoices]:
        profile = FileProfile(reader.read_rows(stream, FILE_START), self._options)
        self._column_names.update(dict.fromkeys(profile.columns))
        if not profile.record_count:
            raise NoReviewsError("no records")
        header_digest = compute_header_digest(profile.columns)
        try:
            schema, choices = self._inferrer.infer(profile, reader.format, shared_choices)
        except NoReviewsError:
            # Once recorded, the header is not mistaken for a header of reviews that lost its text column.
            self._skipped_header_digests.append(header_digest)
            raise
        used_columns = {*schema.columns.values(), *schema.kept_columns, schema.group_column}
        unused_columns = [column for column in profile.columns if column not in used_columns]
        file = FilePlan(name, source, reader, schema, unused_columns)
        stats = FileStats(file, profile.record_count, profile.size, profile.split_points)
        return stats, FileChoices(header_digest, profile.record_count, choices)

    def reconcile_schemas(self, opener: SourceOpener) -> None:
        """Assign the same roles to files with one header, and update `schema_history`. Call after all scans.

        Raises:
            InputError: The dates of a newly selected column are ambiguous.
        """
        for index, shared_choices in find_inconsistent_files(self._file_choices).items():
            file = self.file_stats[index].file
            with wrap_read_errors(file.name):
                self.file_stats[index], self._file_choices[index] = self._scan_rows(
                    file.name, file.source, file.reader, opener.open(file.source), shared_choices
                )
        self.schema_history = self.schema_history.with_choices(
            [
                *((digest, HeaderChoices()) for digest in self._skipped_header_digests),
                *((file.header_digest, file.choices) for file in self._file_choices),
            ]
        )

    def find_new_source_files(self) -> frozenset[str]:
        """Return the names of the files whose header no previous run read, if the result has several."""
        headers, previous_history = self.schema_history.choices_by_header.values(), self._inferrer.history
        if sum(bool(choices.column_mapping) for choices in headers) < 2:
            return frozenset()
        return frozenset(
            stats.file.name
            for stats, file in zip(self.file_stats, self._file_choices, strict=True)
            if file.header_digest not in previous_history.choices_by_header
            and not previous_history.find_extended_header(file.choices.column_names)
        )

    def validate_option_columns(self, previous_options: ReadOptions) -> None:
        """Check that each column in the options exists in at least one file, or in `previous_options`.

        Raises:
            InputError: No file has the column, so its name is probably misspelled.
        """
        options, column_names = self._options, list(self._column_names)
        references = [(f"--column {role}={name}", name) for role, name in options.columns.items() if name]
        # --keep and --group also accept the name of a role.
        resolved_roles = {role for stats in self.file_stats for role in stats.file.schema.columns}
        references += [
            (f"{flag} {name}", name)
            for flag, name in [*(("--keep", name) for name in options.keep), ("--group", options.group)]
            if name and name not in resolved_roles
        ]
        validated_names = {*previous_options.columns.values(), *previous_options.keep, previous_options.group}
        for argument, name in references:
            if column_names and name not in validated_names and not find_column(name, column_names):
                raise InputError(
                    f"{argument}: the input has no column {name!r}. "
                    f"Available columns: {format_column_list(column_names)}."
                )

    def rescan_line_files(self, opener: SourceOpener) -> None:
        """Scan again each .txt file that has one review per line. Call this after all files are scanned.

        Raises:
            InputError: It is ambiguous whether a file or a line is one review.
        """
        text_files = [
            (index, stats.file, stats.file.reader)
            for index, stats in enumerate(self.file_stats)
            if isinstance(stats.file.reader, TextFileReader)
        ]
        if self._options.txt_unit:
            units = [self._options.txt_unit] * len(text_files)
        else:
            extends_collection = self._inferrer.history.text_root_directory is not None
            units = infer_txt_units(
                [(file.name, reader) for _, file, reader in text_files], extends_collection
            )
        for (index, file, reader), unit in zip(text_files, units, strict=True):
            if unit == "line":
                with wrap_read_errors(file.name):
                    stream, line_reader = opener.open(file.source), TextLinesReader(reader.encoding)
                    self.file_stats[index], self._file_choices[index] = self._scan_rows(
                        file.name, file.source, line_reader, stream
                    )

    def assign_text_file_entities(self) -> None:
        """Set the entity of each text file from its directory. Call this after all files are scanned."""
        text_files = [
            (index, stats.file.reader, posixpath.dirname(stats.file.name))
            for index, stats in enumerate(self.file_stats)
            if isinstance(stats.file.reader, TextFileReader)
        ]
        self.schema_history = self.schema_history.with_text_root([path for _, _, path in text_files])
        for index, reader, directory in text_files:
            stats = self.file_stats[index]
            entity = self.schema_history.get_text_entity(directory)
            file = replace(stats.file, reader=replace(reader, entity=entity))
            self.file_stats[index] = replace(stats, file=file)
