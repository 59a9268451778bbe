"""Factories for record tables, and a deterministic extractor."""

import re

import pyarrow as pa

from opinionflow.columnar import with_columns
from opinionflow.mining.types import ExtractedTriplet, ExtractionResult, NounMention
from opinionflow.records.identifiers import ASSIGN_IDS
from opinionflow.records.keys import build_input_keys
from opinionflow.records.passes import run_steps
from opinionflow.sources.records import RECORD_SCHEMA

_NOUNS = {"room", "service", "breakfast", "bed", "hotel", "parking"}
_POLARITIES = {"good": 0.5, "bad": -0.5}
_WORD_PATTERN = re.compile(r"\w+")


def build_records(*rows):
    """Build a table of input records from dicts that override the default values."""
    empty_fields = dict.fromkeys(("entity", "title", "text", "pros", "cons", "group"), "")
    defaults = {**empty_fields, "file": "a.csv", "kept": [], "bad_date": False, "bad_rating": False}
    records = [{**defaults, "row": row_number, **row} for row_number, row in enumerate(rows, 1)]
    return pa.Table.from_pylist(records, RECORD_SCHEMA)


def build_ingested_records(*rows):
    """Build records with the ids that an empty result would assign. A row may set `run` (default 0)."""
    records = build_records(*rows)
    keys = run_steps([build_input_keys(records, 0)], [ASSIGN_IDS])[0].sort_by("row")
    run_numbers = [row.get("run", 0) for row in rows]
    return with_columns(
        records, **{name: keys[name] for name in ("review_id", "own_id", "version")}, run=run_numbers
    )


def extract_stub_triplets(texts):
    """Extract "good" or "bad" directly before one of `_NOUNS`. Raise `ValueError` on the word "boom"."""
    return [_extract_text(text) for text in texts]


def _extract_text(text):
    if "boom" in text:
        raise ValueError("boom")
    extraction = ExtractionResult([], [], [])
    for sentence_index, sentence in enumerate(re.finditer(r"[^.\n]+", text)):
        tokens = [
            (match[0].lower(), *match.span()) for match in _WORD_PATTERN.finditer(text, *sentence.span())
        ]
        extraction.sentences.append([word for word, _, _ in tokens])
        for (opinion, *opinion_span), (word, *span) in zip([("", 0, 0), *tokens], tokens, strict=False):
            if word in _NOUNS:
                extraction.nouns.append(NounMention(word, *span, sentence_index))
                if opinion in _POLARITIES:
                    polarity = _POLARITIES[opinion]
                    triplet = ExtractedTriplet(
                        word, None, opinion, False, polarity, *span, *opinion_span, "5", sentence_index
                    )
                    extraction.triplets.append(triplet)
    return extraction
