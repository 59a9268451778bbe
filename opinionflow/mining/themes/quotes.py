"""Select the phrases of reviewers that are true of a whole theme, and so can name it."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from opinionflow.mining.lexicon import load_lexicon
from opinionflow.mining.themes.centres import NARROW_TOPICS, KeyBatch, Weights
from opinionflow.mining.themes.keys import PRAISE, Key
from opinionflow.mining.themes.wordings import Vectors
from opinionflow.mining.themes.words import CURRENCY_WORDS, DURATION_WORDS, is_truncated

Scores = NDArray[np.float64]

_MIN_NEGATED_SHARE = 0.4  # of a wording, at which its plain form may say the opposite of the theme
_MIN_ABSENCE_SHARE = 0.05  # of a theme, that must say "no X" for it to be the name
_MAX_SINGLE_QUOTE_WORDS = 4  # of a phrase that only one review has
# A typical phrase has this cosine to the mean wording of its theme, or else this review count.
_TYPICAL_WITH_TERM, _TYPICAL_WITHOUT_TERM = (0.45, 3), (0.55, 10)
NEGATION = re.compile(r"\b(no|not|never|nobody|cannot|cant|dont|didnt|doesnt|wont|unable|stopped)\b|n['’]t\b")
_QUANTITY = re.compile(rf"[\d$£€₹%]|(?<!\bon )\b({'|'.join(sorted(DURATION_WORDS | CURRENCY_WORDS))})s?\b")
_NEGATIVE_FORM = re.compile(r"\b(un|over|too )")
_HYPOTHETICAL = re.compile(r"(would|should|might|if|with)\b")


def select_quotes(
    subject: str, members: KeyBatch, weights: Weights, centralities: Vectors, indices: Sequence[int]
) -> list[Key]:
    """Select the members at `indices` that can name the theme, those whose phrase recurs first."""
    keys, total_weight = members.keys, weights.sum()
    repeats = sum_weights([(key.subject, key.phrase) for key in keys], weights)
    is_majority = 2 * sum_weights([key.phrase for key in keys], weights) > total_weight
    # Wordings ignore negations, so "accepting" is in the cluster of "not accepting".
    is_negated = np.array([bool(NEGATION.search(key.phrase)) for key in keys])
    wordings = members.wordings.tolist()
    negated_shares = sum_weights(wordings, weights * is_negated) / sum_weights(wordings, weights)
    is_usually_negated = negated_shares >= _MIN_NEGATED_SHARE
    has_usual_form = members.is_generic | (is_negated == is_usually_negated)
    is_consensus = is_majority | (is_negated & is_usually_negated & ~members.is_generic)
    recurring_quotes, single_quotes = [], []
    for index in indices:
        key = keys[index]
        min_centrality, min_repeats = _TYPICAL_WITH_TERM if key.term else _TYPICAL_WITHOUT_TERM
        if (
            not (has_usual_form[index] or _NEGATIVE_FORM.search(key.phrase))
            or (key.phrase == "no" and repeats[index] < _MIN_ABSENCE_SHARE * total_weight)
            or (subject and score_subject(key, subject) < 1 / 4)
            or (centralities[index] < min_centrality and repeats[index] < min_repeats)
            or not _is_true_label(key, is_consensus[index])
        ):
            continue
        if repeats[index] > 1:
            recurring_quotes.append(key)
        elif (
            key.subject == subject
            and not (members.is_generic[index] and is_negated[index])
            and compute_agreement(key) > 0
            and len(key.phrase.split()) <= _MAX_SINGLE_QUOTE_WORDS
        ):
            single_quotes.append(key)
    return recurring_quotes + single_quotes


def _is_true_label(key: Key, is_consensus: bool) -> bool:
    """Return whether the phrase is a complete statement, has no quantity, and has the sign of its kind."""
    phrase, agreement = key.phrase, compute_agreement(key)
    if is_truncated(phrase) or phrase in key.term.split() or _HYPOTHETICAL.match(phrase):
        return False
    # What most members say outweighs the lexicon: "runs large".
    has_sign = agreement >= 0 if key.term or " " in phrase else agreement > 0
    return (has_sign or (is_consensus and phrase != "no")) and not _QUANTITY.search(phrase)


def score_subject(key: Key, cluster_subject: str) -> float:
    """Prefer a name with the subject of the cluster, and else one that is true of other subjects too."""
    if cluster_subject == key.topic and key.subject.endswith(f" {key.topic}"):
        return 20  # "customer service" says more than "service"
    if key.subject == cluster_subject:
        return 1
    if not cluster_subject and key.topic in NARROW_TOPICS and key.subject.startswith(key.topic):
        return 2  # "wait time: too long"
    return 1 / 16 if key.subject else 1 / 4


def compute_agreement(key: Key) -> float:
    """Return the polarity of the phrase out of context, positive if that is the sign of its kind."""
    lexicon, words = load_lexicon(), key.phrase.split()
    polarity = sum(
        lexicon.polarity(word, "ADJ") or lexicon.polarity(word, "VERB")
        for word in words
        if word not in ("high", "low")  # whose sign depends on the term
    )
    if "too" in words:
        polarity = -1
    elif key.phrase == "no":
        polarity = 0.1 if key.topic == "price" else 0  # "no fee"
    elif NEGATION.search(key.phrase):
        polarity = -polarity or -0.1
    return polarity if key.kind == PRAISE else -polarity


def sum_weights(values: Sequence[object], weights: Scores | Weights) -> Scores:
    """Return, for each of `values`, the total weight of those that equal it."""
    totals = defaultdict[object, float](float)
    for value, weight in zip(values, weights.tolist(), strict=True):
        totals[value] += weight
    return np.array([totals[value] for value in values])
