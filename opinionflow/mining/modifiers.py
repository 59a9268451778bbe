"""Apply negations and adverbs to an opinion's polarity (polarity paper, section 3.4).

The `words` parameters hold an opinion's lower-case modifiers, outermost first, which in English is text
order: ("really", "not", "very") for "really not very clean".
"""

from collections.abc import Sequence

from opinionflow.mining.word_sets import parse_word_set

_CONTRACTION_STEMS = parse_word_set("ai are ca could did do does had has have is should was were wo would")
NEGATIONS = parse_word_set(
    """not n't n’t nt 't ’t t no non never neither nor none nothing nobody nowhere without cannot
    hardly barely scarcely rarely seldom less least"""
) | {stem + suffix for stem in _CONTRACTION_STEMS for suffix in ("nt", "n't", "n’t")}
# Words that negate a following verb: "stopped working", "unable to connect".
IMPLICIT_NEGATIONS = parse_word_set("stop quit cease fail refuse unable")
# Words after which an opinion may not hold: "could be cleaner", "far from clean".
DENIALS = NEGATIONS | parse_word_set("could should would might ought wish if expect hope need suppose far")

_ADVERBS_BY_FACTOR = {
    2.0: """absolutely amazingly awfully completely dreadfully exceedingly exceptionally extraordinarily
        extremely horribly hugely immensely impeccably incredibly insanely outrageously outstandingly
        painfully perfectly remarkably ridiculously shockingly spotlessly stunningly terribly thoroughly
        totally unbelievably utterly wonderfully""",
    1.5: """always consistently deeply definitely especially extra far genuinely greatly highly most much
        particularly real really seriously simply so strongly super surprisingly truly ultra very way""",
    1.15: "certainly more quite",
    0.8: "almost fairly generally moderately mostly nearly pretty rather reasonably relatively usually",
    0.6: "bit kinda little marginally mildly occasionally partly slightly sometimes somewhat sorta tad",
}
DEGREE_FACTORS = {word: factor for factor, words in _ADVERBS_BY_FACTOR.items() for word in words.split()}
EXCESS_ADVERBS = frozenset({"too", "overly", "excessively"})
MODIFIERS = NEGATIONS | EXCESS_ADVERBS | frozenset(DEGREE_FACTORS)

_MIN_EXCESS_STRENGTH = 0.5  # "too" makes even a neutral word negative: "too salty"
_NEGATED_POSITIVE_FACTOR = 0.8  # "not good" is almost as strong as "bad"
_NEGATED_NEGATIVE_FACTOR = 0.4  # "not bad" is much weaker than "good"


def is_modifier(word: str) -> bool:
    """Return whether `word` negates an opinion or changes its degree."""
    return word in MODIFIERS


def is_negated(words: Sequence[str]) -> bool:
    """Return whether `words` negate the opinion. Two negations cancel."""
    return sum(word in NEGATIONS for word in _remove_not_only(words)) % 2 == 1


def join_adverbs(words: Sequence[str]) -> str | None:
    """Return a triplet's `modifier`: `words` without the negations, or None if no word remains."""
    return " ".join(word for word in _remove_not_only(words) if word not in NEGATIONS) or None


def apply_modifiers(polarity: float, words: Sequence[str]) -> float:
    """Apply `words` to `polarity`, innermost first, and return a polarity from -1 to 1."""
    words = _remove_not_only(words)
    first_negation_index = next((index for index, word in enumerate(words) if word in NEGATIONS), len(words))
    for index in reversed(range(len(words))):
        word, is_under_negation = words[index], index > first_negation_index
        if word in NEGATIONS:
            polarity *= -_NEGATED_POSITIVE_FACTOR if polarity > 0 else -_NEGATED_NEGATIVE_FACTOR
        elif word in EXCESS_ADVERBS and not (is_under_negation and polarity):
            polarity = -max(abs(polarity), _MIN_EXCESS_STRENGTH)
        elif is_under_negation:
            # A negated degree adverb weakens: "not too clean" and "not very clean" are below "not clean".
            polarity = scale_polarity(polarity, 0.8 if is_modifier(word) else 1.0)
        else:
            polarity = scale_polarity(polarity, DEGREE_FACTORS.get(word, 1.0))
    return polarity + 0.0  # normalizes -0.0 to 0.0


def scale_polarity(polarity: float, factor: float) -> float:
    """Scale `polarity` by about `factor` near 0, saturating at -1 and 1."""
    if factor == 1.0:
        return polarity
    strength = 1 - (1 - abs(polarity)) ** factor
    return strength if polarity >= 0 else -strength


def _remove_not_only(words: Sequence[str]) -> Sequence[str]:
    """Remove the first "not only" from `words`, because "not only clean but quiet" negates nothing."""
    for index in range(1, len(words)):
        if words[index] in ("only", "just", "merely") and words[index - 1] in NEGATIONS:
            return [*words[: index - 1], *words[index + 1 :]]
    return words
