"""Polarity of adjectives of amount, which depends on the measured noun: "high price", "high quality"."""

from opinionflow.mining.word_sets import is_measured_rate, parse_word_set

LARGE_AMOUNT_ADJECTIVES = parse_word_set("high long steep big large huge enormous massive")
SMALL_AMOUNT_ADJECTIVES = parse_word_set("low short little minimal cheap small tiny")
_COST_NOUNS = parse_word_set("price pricing cost rate fee charge bill tax wait queue line delay noise")
_BENEFIT_NOUNS = parse_word_set("quality standard value speed life resolution capacity performance pressure")


def get_amount_sign(adjective: str, feature: str | None) -> int:
    """Return the sign of the polarity that `adjective` has when it describes `feature`.

    Args:
        adjective: A lower-case lemma.
        feature: A lower-case lemma or compound, or None if the feature is implicit.

    Returns:
        1 or -1 for an adjective of amount on a cost or a benefit, otherwise 0.
    """
    direction = (adjective in LARGE_AMOUNT_ADJECTIVES) - (adjective in SMALL_AMOUNT_ADJECTIVES)
    if not direction or not feature or is_measured_rate(feature.split()):
        return 0
    noun = feature.removesuffix(" level").removesuffix(" time").rpartition(" ")[2]
    return direction * ((noun in _BENEFIT_NOUNS) - (noun in _COST_NOUNS))
