"""Tombstones: the hashes in the `forgotten` state table, which keep an erased review from returning.

In each row, `review_id` is the hash of the review's id, and `review` is one of its tombstones. Results of
release 0.1.0 have only the hash of the entity and id.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import aggregate_by_key, with_columns
from opinionflow.records.hashing import (
    HASH_LENGTH,
    LONG_TEXT_BYTES,
    Column,
    hash_bytes,
    hash_columns,
    hash_content,
    hash_review_keys,
    join_text_fields,
    normalize_text,
)
from opinionflow.records.keys import SEQUENTIAL_ID_PATTERN, build_stored_keys

_ANY_ENTITY = "\0"
_MIN_GLOBAL_ID_LENGTH = 8
_SMALL_NUMBER_PATTERN = r"^\d{1,3}$"
_FIELD_SEPARATOR = re.compile(r"""[,;\t|"{}\r\n]""")
# A small number may be a rating, so it is an id only in the first field or under a JSON key.
_SMALL_ID = re.compile(r"""(?:\A"?|id"\s*:\s*"?)(\d{1,3})\b(?![-/.]\d)""", re.IGNORECASE)


def build_tombstones(records: pa.Table) -> pa.Table:
    """Build the rows of the `forgotten` table for `records`, the stored versions of the erased reviews."""
    keys = with_columns(
        build_stored_keys(records),
        prefix_hash=_hash_prefixes(join_text_fields(records)),
        body_hash=_hash_long_bodies(records),
    )
    with_body = keys.filter(pc.field("body_hash").is_valid())
    with_text = keys.filter(pc.field("has_text"))
    long = keys.filter(pc.field("is_long"))
    tombstones = [
        (keys, hash_review_keys(keys)),
        (keys, hash_columns(keys["review_id"])),  # marks the ids that have the tombstones below
        (with_text, _hash_id_and_text(with_text)),
        (long, long["text_hash"]),
        (long, long["prefix_hash"]),
        (with_body, with_body["body_hash"]),
    ]
    with_id = with_text.filter(pc.field("own_id"))
    tombstones.append((with_id, _hash_entity_and_text(with_id, with_id["entity"])))
    tables = (
        pa.table({"review": hashes, "review_id": hash_columns(rows["review_id"])})
        for rows, hashes in tombstones
    )
    return aggregate_by_key(pa.concat_tables(tables), ["review", "review_id"])


def build_id_tombstones(review_ids: pa.Array, entity: str | None) -> pa.Table:
    """Build the rows of the `forgotten` table for ids with no known text. `entity` is None if unknown."""
    key_hashes = hash_columns(_ANY_ENTITY if entity is None else entity, review_ids)
    return pa.table({"review": key_hashes, "review_id": hash_columns(review_ids)})


def list_id_only_hashes(tombstones: pa.Table) -> Column:
    """Return the id hashes of the erased reviews that have no tombstone of their text."""
    id_hashes = tombstones["review_id"]
    return id_hashes.filter(pc.invert(pc.is_in(id_hashes, tombstones["review"])))


def match_ids(review_ids: Column, hashes: Column, *entities: Column | str) -> np.ndarray:
    """Return whether `hashes` has the hash of each id, alone or with its entity, as "9002" or "9002.0"."""
    spellings = (review_ids, pc.binary_join_element_wise(review_ids, ".0", ""))
    return np.any([_is_in(hash_columns(*entities, ids), hashes) for ids in spellings], axis=0)


def match_keys(keys: pa.Table, tombstones: pa.Table) -> np.ndarray:
    """Return whether each of `keys` is a version of an erased review.

    Args:
        keys: Ingest keys, with `is_shared_id`: whether another entity has the same `review_id`.
        tombstones: The `forgotten` table.
    """
    hashes, review_ids, own_ids = tombstones["review"], keys["review_id"], keys["own_id"].to_numpy()
    is_erased = _is_in(_hash_id_and_text(keys), hashes)
    is_erased |= keys["is_long"].to_numpy() & _is_in(keys["text_hash"], hashes)
    # The review was erased under a generated id, and now has an id of its own.
    is_erased |= own_ids & _is_in(hash_columns(keys["entity"], keys["base_id"]), hashes)
    former_entities = keys["former_entities"].combine_chunks()
    indices = np.concatenate([np.arange(len(keys)), former_entities.value_parent_indices()])
    entities, rows = pa.chunked_array([*keys["entity"].chunks, former_entities.flatten()]), keys.take(indices)
    is_match = match_ids(rows["review_id"], hashes, entities)
    is_match |= ~own_ids[indices] & _is_in(_hash_entity_and_text(rows, entities), hashes)
    is_erased[indices[is_match]] = True

    # Under another entity, the id alone suffices unless entities may number their reviews separately.
    is_global_id = ~_match_pattern(review_ids, SEQUENTIAL_ID_PATTERN) & _match_pattern(
        review_ids, f".{{{_MIN_GLOBAL_ID_LENGTH}}}"
    )
    is_id_match = is_global_id & match_ids(review_ids, tombstones["review_id"])
    is_id_match |= ~_match_pattern(review_ids, _SMALL_NUMBER_PATTERN) & match_ids(
        review_ids, list_id_only_hashes(tombstones)
    )
    is_id_match |= match_ids(review_ids, hashes, _ANY_ENTITY)
    return np.asarray(is_erased | (is_id_match & ~keys["is_shared_id"].to_numpy()))


def match_records(records: pa.Table, tombstones: pa.Table) -> np.ndarray:
    """Return whether each of `records` is erased, by the tombstones that `match_keys` lacks the text for.

    Args:
        records: Input records with their `review_id`, `own_id` and `former_entities`.
        tombstones: The `forgotten` table.
    """
    is_erased = match_malformed_records(records, tombstones)
    # Without an id, only the body identifies a review in an export that adds or omits the title.
    is_erased |= ~records["own_id"].to_numpy() & _is_in(_hash_long_bodies(records), tombstones["review"])
    # A generated id is a hash of the entity, so compute it again for each former name.
    former_entities = records["former_entities"].combine_chunks()
    indices, entities = former_entities.value_parent_indices().to_numpy(), former_entities.flatten()
    rows = records.take(indices)
    suffixes = pc.if_else(rows["own_id"], "", pc.utf8_slice_codeunits(rows["review_id"], HASH_LENGTH))
    former_ids = pc.binary_join_element_wise(hash_content(rows, entities), suffixes, "")
    is_erased[indices[_is_in(hash_columns(entities, former_ids), tombstones["review"])]] = True
    return is_erased


def match_malformed_records(records: pa.Table, tombstones: pa.Table) -> np.ndarray:
    """Return whether each of `records` is malformed, and has an erased id or text as a field of its line."""
    indices, review_ids, prefix_indices, prefixes = [], [], [], []
    is_malformed = pc.fill_null(pc.equal(records["reason"], "malformed"), False)
    lines = records["text"].filter(is_malformed).to_pylist()
    for index, line in zip(np.flatnonzero(is_malformed), lines, strict=True):
        line_ids = list_possible_ids(line)
        starts = [0, *(match.end() for match in _FIELD_SEPARATOR.finditer(line))]
        indices += [index] * len(line_ids)
        review_ids += line_ids
        prefix_indices += [index] * len(starts)
        prefixes += [line[start : start + 4 * LONG_TEXT_BYTES] for start in starts]
    is_erased = np.zeros(len(records), bool)
    is_erased[
        np.array(indices, int)[match_ids(pa.array(review_ids, pa.string()), tombstones["review_id"])]
    ] = True
    is_erased[np.array(prefix_indices, int)[_is_in(_hash_prefixes(prefixes), tombstones["review"])]] = True
    return is_erased


def split_fields(line: str) -> list[str]:
    """Split a malformed `line` at every delimiter of any format."""
    return _FIELD_SEPARATOR.split(line)


def list_possible_ids(line: str) -> list[str]:
    """List the fields of a malformed `line` that may be its review id."""
    fields = (field.strip(": '").removesuffix(".0") for field in split_fields(line))
    return [
        *(field for field in fields if field and not re.match(_SMALL_NUMBER_PATTERN, field)),
        *_SMALL_ID.findall(line),
    ]


def _hash_long_bodies(records: pa.Table) -> pa.Array:
    bodies = map(normalize_text, records["text"].to_pylist())
    hashes = [hash_bytes(body) if len(body) >= LONG_TEXT_BYTES else None for body in bodies]
    return pa.array(hashes, pa.string())


def _hash_prefixes(texts: list[str]) -> pa.Array:
    prefixes = (normalize_text(text)[:LONG_TEXT_BYTES] for text in texts)
    return pa.array([hash_bytes(b"prefix\x1f" + prefix) for prefix in prefixes], pa.string())


def _hash_id_and_text(keys: pa.Table) -> pa.Array:
    return hash_columns("id", keys["review_id"], keys["date"], keys["text_hash"])


def _hash_entity_and_text(keys: pa.Table, entities: Column) -> pa.Array:
    return hash_columns("entity", entities, keys["date"], keys["rating"], keys["text_hash"])


def _is_in(values: Column, value_set: Column) -> np.ndarray:
    return np.array(pc.is_in(values, value_set), bool)


def _match_pattern(values: Column, pattern: str) -> np.ndarray:
    return np.array(pc.match_substring_regex(values, pattern), bool)
