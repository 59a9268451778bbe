"""The model-labelled terms, and the mapping's precision and recall on them."""

import tomllib
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from opinionflow.mining.mapping.terms import map_terms

_LABELS = Path(__file__).with_name("labels.toml")


class Domain(NamedTuple):
    name: str
    features: list[str]
    answers: dict[str, set[str | None]]  # the accepted features of each term


class MappingScore(NamedTuple):
    term_count: int
    precision: float  # of the terms that were mapped
    recall: float  # of the terms that must be mapped


def is_held_out(term: str) -> bool:
    """Return whether `term` is among the 40% that are held out of fitting, in every domain."""
    return zlib.crc32(term.encode()) % 5 >= 3


def read_domains() -> Iterator[Domain]:
    for name, features in tomllib.loads(_LABELS.read_text(encoding="utf-8"))["lists"].items():
        answers: dict[str, set[str | None]] = defaultdict(set)
        for feature, terms in features.items():
            for term in _split_terms(terms):
                answers[term.rstrip("?")].add(None if feature == "none" else feature)
                if term.endswith("?"):
                    answers[term[:-1]].add(None)
        yield Domain(name, [feature for feature in features if feature != "none"], dict(answers))


def read_training_pairs() -> dict[tuple[str, str], bool]:
    """Return the label of each (term, feature) pair that is neither ambiguous nor held out."""
    pairs: dict[tuple[str, str], bool] = {}
    for domain in read_domains():
        for term, accepted in domain.answers.items():
            pairs |= {
                (term, feature): feature in accepted
                for feature in domain.features
                if not {feature, None} <= accepted
            }
    for feature, terms in tomllib.loads(_LABELS.read_text(encoding="utf-8"))["pairs"].items():
        for side, is_match in zip(terms.split("|"), (True, False), strict=True):
            pairs |= {(term, feature): is_match for term in _split_terms(side)}
    return {pair: is_match for pair, is_match in pairs.items() if not is_held_out(pair[0])}


def score_mapping(domains: list[Domain]) -> MappingScore:
    """Score the packaged mapping on the held-out terms of `domains`."""
    predictions = []
    for domain in domains:
        terms = [term for term in domain.answers if is_held_out(term)]
        mapped_features = map_terms(terms, dict.fromkeys(domain.features, ()))
        predictions += [
            (feature, domain.answers[term]) for term, feature in zip(terms, mapped_features, strict=True)
        ]
    mapped = [feature in accepted for feature, accepted in predictions if feature is not None]
    required = [feature in accepted for feature, accepted in predictions if None not in accepted]
    return MappingScore(
        len(predictions), sum(mapped) / max(len(mapped), 1), sum(required) / max(len(required), 1)
    )


def _split_terms(terms: str) -> list[str]:
    return [" ".join(term.split()) for term in terms.split(",") if term.strip()]
