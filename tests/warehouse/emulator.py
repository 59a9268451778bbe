"""Start the BigQuery emulator with two patches. This script runs in the emulator's virtual environment."""

from bqemulator.api.routes import tables
from bqemulator.cli import main
from bqemulator.storage.engine import DuckDBEngine

_SQL_TYPES = {"STRING": "VARCHAR", "INTEGER": "BIGINT", "BOOLEAN": "BOOLEAN"}
_original_table_parser = tables._rest_to_table_meta


def _configure_engine(engine):
    """Replace the download of DuckDB's spatial extension, which no test table needs."""
    engine.execute("SET autoinstall_known_extensions = false")

    def parse_table_and_add_columns(project, dataset, body, clock, existing=None):
        """Add a patch's new columns, as BigQuery does. The emulator only updates the table metadata."""
        table = _original_table_parser(project, dataset, body, clock, existing)
        for field in table.schema_.fields[len(existing.schema_.fields) :] if existing else ():
            name = tables.quoted_table_ref(project, dataset, table.table_id)
            engine.execute(f'ALTER TABLE {name} ADD COLUMN "{field.name}" {_SQL_TYPES[field.type]}')
        return table

    tables._rest_to_table_meta = parse_table_and_add_columns


if __name__ == "__main__":
    DuckDBEngine._load_spatial = _configure_engine
    main()
