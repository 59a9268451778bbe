"""Correct tagging errors that are common in review text, and merge hyphenated words."""

from copy import copy

from opinionflow.mining.rules.parse import Parse
from opinionflow.mining.rules.spelling import is_common_word


def repair_parse(parse: Parse) -> Parse:
    """Return a copy of `parse` with hyphenated words merged and mistagged nouns retagged."""
    parse = Parse._make(map(copy, parse))
    for first_token, last_token in _find_hyphenated_words(parse):
        _merge_tokens(parse, first_token, last_token)
    pos, deps, tags = parse.pos, parse.deps, parse.tags
    for token in [token for token, dep in enumerate(deps) if dep == "nsubj" or dep == "nsubjpass"]:
        if tags[token] in ("JJ", "RB"):  # "Sound is good"
            pos[token], tags[token] = "NOUN", "NN"
    for token in [token for token, token_pos in enumerate(pos) if token_pos == "PROPN"]:
        if _is_false_proper_noun(parse, token):
            pos[token], tags[token] = "NOUN", tags[token].replace("P", "")
            if tags[token] == "NNS" and is_common_word(singular := parse.lemmas[token].removesuffix("s")):
                parse.lemmas[token] = singular
    return parse


def _is_false_proper_noun(parse: Parse, token: int) -> bool:
    """Return whether `token` is a common word that is in lower case or starts its sentence."""
    is_initial = (
        token == 0 or parse.sentences[token - 1] != parse.sentences[token] or parse.pos[token - 1] == "PUNCT"
    )
    # A word that modifies the next one may be an adjective or the start of a name.
    modifies_next = parse.deps[token] in ("compound", "amod")
    word = parse.words[token]
    return (word.islower() or (is_initial and not modifies_next)) and is_common_word(word)


def _find_hyphenated_words(parse: Parse) -> list[tuple[int, int]]:
    """Return the first and last token of each hyphenated word, such as "check-in"."""
    words, starts = parse.words, parse.starts
    spans: list[tuple[int, int]] = []
    for hyphen in [token for token, word in enumerate(words) if word == "-" and 0 < token < len(words) - 1]:
        left, right = hyphen - 1, hyphen + 1
        is_unspaced = starts[left] + len(words[left]) == starts[hyphen] == starts[right] - 1
        if is_unspaced and words[left].isalnum() and words[right].isalnum():
            first_token = spans.pop()[0] if spans and spans[-1][1] == left else left
            spans.append((first_token, right))
    # Exclude a hyphen that is used as a dash: "nice room-the bed was soft".
    return [span for span in spans if len({parse.heads[root] for root in _find_roots(parse, *span)}) == 1]


def _find_roots(parse: Parse, first_token: int, last_token: int) -> list[int]:
    """Return the parts of a hyphenated word that depend on no other part."""
    heads = parse.heads
    return [
        token
        for token in range(first_token, last_token + 1, 2)
        if heads[token] == token or not first_token <= heads[token] <= last_token
    ]


def _merge_tokens(parse: Parse, first_token: int, last_token: int) -> None:
    """Store a hyphenated word in its root token and retag its other tokens as punctuation, in place."""
    root = max(_find_roots(parse, first_token, last_token), default=last_token)
    words = parse.words
    suffix = parse.lemmas[last_token] if parse.tags[last_token] == "NNS" else words[last_token].lower()
    parse.lemmas[root] = "".join(words[first_token:last_token]).lower() + suffix
    words[root], parse.starts[root] = "".join(words[first_token : last_token + 1]), parse.starts[first_token]
    if parse.deps[root] in ("amod", "acomp"):
        parse.pos[root] = "ADJ"
    for token in range(first_token, last_token + 1):
        if token != root:
            parse.pos[token], parse.tags[token], parse.deps[token] = "PUNCT", "HYPH", "punct"
            parse.heads[token] = root
