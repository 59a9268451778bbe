"""The lexicon's file format and word sense disambiguation. This module imports neither NLTK nor SciPy."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from math import inf
from pathlib import Path
from typing import NamedTuple

LEXICON_PATH = Path(__file__).parent / "data" / "lexicon.tsv"

# A longer context, such as a review without full stops, overlaps a gloss by coincidence.
MAX_CONTEXT_LEMMAS = 100

WordKey = tuple[str, str]  # (lower-case lemma, part of speech: ADJ, NOUN, VERB or ADV)


class Sense(NamedTuple):
    """One sense of a word."""

    polarity: float  # positive score minus negative score; 0 is neutral
    prior_penalty: float = 0.0  # the prior's deficit against the most frequent sense, in overlapping lemmas
    signature: frozenset[str] = frozenset()  # the lemmas of the extended gloss


class Lexicon:
    """A mapping from each opinion word to its senses, most frequent first."""

    def __init__(self, senses: Mapping[WordKey, Sequence[Sense]]) -> None:
        self.senses = senses

    def polarity(self, lemma: str, pos: str, context: Collection[str] = ()) -> float:
        """Return the polarity of the word's sense that best matches `context`.

        Args:
            lemma: The word's lower-case lemma.
            pos: "ADJ", "NOUN", "VERB" or "ADV".
            context: The lemmas of the word's sentence. If it is empty or longer than `MAX_CONTEXT_LEMMAS`,
                the most frequent sense is used.

        Returns:
            A value from -1 to 1, or 0 if the word is neutral or not in the lexicon.
        """
        senses = self.senses.get((lemma, pos))
        if senses is None:
            return 0.0
        if len(senses) == 1 or not 0 < len(context) <= MAX_CONTEXT_LEMMAS:
            return senses[0].polarity
        # Extended Lesk (Banerjee and Pedersen 2003). A tie resolves to the more frequent sense.
        best_polarity, best_score = 0.0, -inf
        for polarity, prior_penalty, signature in senses:
            if (score := len(signature.intersection(context)) - prior_penalty) > best_score:
                best_polarity, best_score = polarity, score
        return best_polarity

    def dumps(self) -> str:
        """Serialize to TSV, one line per sense: lemma, part of speech, polarity, prior penalty, signature."""
        return "".join(
            f"{lemma}\t{pos}\t{polarity:g}\t{prior_penalty:g}\t{' '.join(sorted(signature))}\n"
            for (lemma, pos), senses in sorted(self.senses.items())
            for polarity, prior_penalty, signature in senses
        )

    @classmethod
    def loads(cls, text: str) -> Lexicon:
        """Parse the TSV format that `dumps` writes."""
        senses: dict[WordKey, tuple[Sense, ...]] = {}
        sense_cache: dict[str, Sense] = {}  # most words have one sense, equal to that of many other words
        for line in text.splitlines():
            lemma, pos, fields = line.split("\t", 2)
            if fields not in sense_cache:
                polarity, penalty, signature = fields.split("\t")
                sense_cache[fields] = Sense(float(polarity), float(penalty), frozenset(signature.split()))
            senses[lemma, pos] = (*senses.get((lemma, pos), ()), sense_cache[fields])
        return cls(senses)


@lru_cache(maxsize=1)
def load_lexicon() -> Lexicon:
    """Return the packaged lexicon. The file is read once per process."""
    return Lexicon.loads(LEXICON_PATH.read_text(encoding="utf-8"))
