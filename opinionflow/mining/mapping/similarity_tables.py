"""Read and write the packaged similarity tables.

Each line holds a word, a tab, and space-separated `term:score` entries. Words and terms are normalized.
"""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

DATA_DIRECTORY = Path(__file__).parent / "data"

# The terms that map to each word. A negative score marks a compound that must not map to its head noun,
# such as "breakfast room" under "room".
SIMILAR_TABLE = "similar.tsv"
# The opinions that imply each word.
IMPLIED_TABLE = "implied.tsv"


@lru_cache(maxsize=10_000)  # each `--group` value looks up mostly the same words
def get_term_scores(table_name: str, word: str) -> Mapping[str, float]:
    """Return the score of each term that table `table_name` lists for `word`; empty if `word` is absent."""
    line = _load_table(table_name).get(word, "")
    return {term: float(score) for term, _, score in (entry.partition(":") for entry in line.split())}


def serialize_table(table: Mapping[str, Mapping[str, float]]) -> str:
    """Serialize `table` (word -> term -> score), sorted by word and then by descending score."""
    lines = []
    for word in sorted(table):
        entries = sorted((-round(score, 2), term) for term, score in table[word].items())
        lines.append(f"{word}\t{' '.join(f'{term}:{-score:g}' for score, term in entries)}\n")
    return "".join(lines)


@lru_cache(maxsize=2)
def _load_table(table_name: str) -> dict[str, str]:
    """Return the unparsed entries of each word. A job parses only those of its own features."""
    lines = (DATA_DIRECTORY / table_name).read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines)
