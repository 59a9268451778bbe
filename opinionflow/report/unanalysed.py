"""Read the records whose text was rejected, so that average ratings include them."""

import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import find_group_starts, with_columns
from opinionflow.keys import REVIEW_KEY
from opinionflow.mining.cleaning.filters import get_reject_detail
from opinionflow.records.deduplication import format_source
from opinionflow.results.reader import Results
from opinionflow.results.schemas import TABLE_COLUMNS, get_kept_column_names
from opinionflow.results.store import ResultStore

# The other reasons mark a repeat of a review, or a row whose values cannot be trusted.
UNANALYSED_REASONS = ("not_english", "empty", "unreadable", "too_long", "failed")
_VALUE_COLUMNS = ("review_id", "group", "date", "rating", "rating_scale")


def read_unanalysed_records(results: Results, reviews: pa.Table) -> pa.Table:
    """Return a row for each review that has only records rejected for one of `UNANALYSED_REASONS`.

    Args:
        results: The result. Its facts supply the columns that the `rejects` table lacks.
        reviews: `REVIEW_KEY` of all analysed reviews.

    Returns:
        `REVIEW_KEY`, `group`, `date`, `rating`, `rating_scale`, the kept columns, and `omission`: the reason,
        followed for `not_english` by a colon and the language's ISO 639 code.
    """
    rejects = results.table("rejects").filter(pc.field("reason").isin(UNANALYSED_REASONS))
    rejects = rejects.join(reviews.select(REVIEW_KEY), REVIEW_KEY, join_type="left anti")
    rejects = with_columns(
        rejects.select([*REVIEW_KEY, "source"]),
        omission=pa.array(map(_format_omission, rejects.to_pylist()), pa.string()),
    )
    records = rejects.join(_read_rejected_facts(results), ["review_id", "source"], join_type="inner")
    records = records.sort_by([*((name, "ascending") for name in REVIEW_KEY), ("date", "descending")])
    first_rows = pc.unique(pa.array(find_group_starts(records, REVIEW_KEY)))
    return records.take(first_rows).drop_columns("source")


def _format_omission(reject: dict[str, str]) -> str:
    if reject["reason"] != "not_english":
        return reject["reason"]
    # Results of earlier releases do not store the language.
    return f"not_english:{reject['detail'] or get_reject_detail(reject['text'], 'not_english')}"


def _read_rejected_facts(results: Results) -> pa.Table:
    manifest, store = results.typed_manifest, ResultStore(results.directory)
    kept_names = get_kept_column_names(manifest.settings.keep)
    columns = TABLE_COLUMNS["reviews"]
    tables = [pa.schema({name: columns[name] for name in (*_VALUE_COLUMNS, "source")}).empty_table()]
    for path in manifest.facts_paths:
        facts = store.read_table(path, [*_VALUE_COLUMNS, "file", "row", "reason", "kept"])
        facts = facts.filter(pc.field("reason").is_valid())
        kept_columns = {name: pc.list_element(facts["kept"], index) for index, name in enumerate(kept_names)}
        tables.append(with_columns(facts.select(_VALUE_COLUMNS), source=format_source(facts), **kept_columns))
    return pa.concat_tables(tables, promote_options="default")
