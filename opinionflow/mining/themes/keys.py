"""Reduce triplets to keys, the distinct statements that themes are clustered from."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import aggregate_by_key, find_group_starts, hash_rows, with_columns
from opinionflow.keys import REVIEW_KEY

KINDS = COMPLAINT, REQUEST, PRAISE = ("complaint", "request", "praise")
MAX_KEYS = 12_000  # that are clustered, for each group and kind
_NEED = r"\bin need of \w|^need(s|ed) (an? |to be \w+ed|\w+ing\b)"  # "needs painting" is a request
_PRICE_SUFFIX = r" (fee|charge|price|pricing|cost)s?$"


class Key(NamedTuple):
    """What an opinion says. An absent value is "", because joins never match nulls."""

    kind: str
    subject: str  # the salient feature, else `term`; "" for the entity as a whole, or no feature
    is_salient: bool
    term: str  # the feature as the reviewer wrote it; "" if `subject` is
    topic: str
    phrase: str


KEY_COLUMNS = ("group", *Key._fields)


def derive_keys(triplets: pa.Table) -> pa.Table:
    """Return `KEY_COLUMNS` for each row of `map_triplets`. `kind` is null if it can have no theme."""
    term = pc.if_else(triplets["names_entity"], "", pc.fill_null(triplets["feature"], ""))
    has_term, topic = pc.not_equal(term, ""), pc.fill_null(triplets["topic"], "")
    # "Parking fee" is about parking, and "dark mode" is not a request for any other mode.
    unpriced_term = pc.replace_substring_regex(term, _PRICE_SUFFIX, "")
    states_need = pc.and_(
        pc.match_substring_regex(triplets["phrase"], _NEED), pc.less(triplets["polarity"], 0)
    )
    is_request = pc.or_(triplets["request"], states_need)
    ignores_feature = pc.or_(pc.not_equal(unpriced_term, term), is_request)
    feature = pc.if_else(has_term, triplets["term_feature"], None)
    subject = pc.coalesce(pc.if_else(ignores_feature, None, feature), unpriced_term)
    is_salient = pc.fill_null(pc.equal(subject, feature), False)
    kind = pc.case_when(
        pc.make_struct(
            pc.equal(topic, "overall"),
            is_request,
            pc.less(triplets["polarity"], 0),
            pc.greater(triplets["polarity"], 0),
        ),
        pa.scalar(None, pa.string()),
        REQUEST,
        COMPLAINT,
        PRAISE,
    )
    return pa.table(
        [triplets["group"], kind, subject, is_salient, term, topic, triplets["phrase"]], KEY_COLUMNS
    )


def count_keys(triplets: pa.Table) -> pa.Table:
    """Count the reviews of each key in the output of `map_triplets`, excluding copies.

    Returns:
        `KEY_COLUMNS`, `reviews`, and `min_hash` and `max_hash`, which identify two of those reviews.
    """
    keys = with_columns(derive_keys(triplets), review_hash=hash_rows(triplets, REVIEW_KEY))
    keys = keys.filter(pc.and_not(pc.is_valid(keys["kind"]), triplets["copy"]))
    return aggregate_by_key(
        keys,
        KEY_COLUMNS,
        reviews=("review_hash", "count_distinct"),
        min_hash=("review_hash", "min"),
        max_hash=("review_hash", "max"),
    )


def select_frequent_keys(counts: pa.Table, stored_keys: pa.Table) -> pa.Table:
    """Merge outputs of `count_keys`, and select the `MAX_KEYS` most frequent of each group and kind.

    Args:
        counts: All partial counts of the keys that it contains.
        stored_keys: Keys that are selected before any others, if they occur in `counts`.

    Returns:
        Rows of `count_keys`, sorted by group and kind, in an order that is independent of the input's.
    """
    totals = aggregate_by_key(
        counts,
        KEY_COLUMNS,
        reviews=("reviews", "sum"),
        min_hash=("min_hash", "min"),
        max_hash=("max_hash", "max"),
    )
    stored_keys = aggregate_by_key(stored_keys, KEY_COLUMNS)
    flags = with_columns(stored_keys, is_stored=np.ones(len(stored_keys), bool))
    totals = totals.join(flags, KEY_COLUMNS, use_threads=False)
    # The hash makes the choice among equally frequent keys a random sample, not an alphabetical one.
    names = ("group", "kind", "is_stored", "reviews", "min_hash", *Key._fields[1:])
    totals = totals.sort_by([(name, "descending" if name == "reviews" else "ascending") for name in names])
    ranks = np.arange(len(totals)) - find_group_starts(totals, ["group", "kind"])
    return totals.filter(ranks < MAX_KEYS).drop_columns("is_stored")


def split_groups(table: pa.Table) -> dict[str, pa.Table]:
    """Split `table` by `group`, preserving the order of each group's rows."""
    table = table.sort_by("group")
    starts, lengths = np.unique(find_group_starts(table, ["group"]), return_counts=True)
    return {
        table["group"][start].as_py(): table.slice(start, length)
        for start, length in zip(starts, lengths, strict=True)
    }


def list_keys(table: pa.Table) -> list[Key]:
    """Convert the rows of `table` to `Key`s."""
    columns = (table[name].to_numpy(zero_copy_only=False).tolist() for name in Key._fields)
    return list(map(Key._make, zip(*columns, strict=True)))
