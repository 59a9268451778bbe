"""Convert the centres of themes to and from the rows of the `themes` state table."""

from collections.abc import Iterable

import pyarrow as pa

from opinionflow.mining.themes.centres import Centre
from opinionflow.mining.themes.keys import list_keys, split_groups


def read_centres(table: pa.Table) -> dict[str, list[Centre]]:
    """Convert the output of `tabulate_centres` to the centres of each group."""
    return {
        group: list(
            map(
                Centre, list_keys(rows), *(rows[name].to_pylist() for name in Centre._fields[1:]), strict=True
            )
        )
        for group, rows in split_groups(table).items()
    }


def tabulate_centres(centres: Iterable[tuple[str, Centre]], schema: pa.Schema) -> pa.Table:
    """Convert `(group, centre)` pairs to a table of `schema`."""
    rows = [{"group": group, **centre.key._asdict(), **centre._asdict()} for group, centre in centres]
    return pa.Table.from_pylist(rows, schema)
