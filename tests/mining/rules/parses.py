"""Build parses from a literal notation, so that the tests of a rule do not depend on the spaCy model."""

from itertools import accumulate

from opinionflow.mining.lexicon.senses import Lexicon, Sense
from opinionflow.mining.rules.extractor import extract_from_parse
from opinionflow.mining.rules.parse import Parse

_POS_BY_TAG_PREFIX = {
    "NNP": "PROPN",
    "NN": "NOUN",
    "JJ": "ADJ",
    "VB": "VERB",
    "RB": "ADV",
    "IN": "ADP",
    "PR": "PRON",
}
_LEMMAS = {"is": "be", "was": "be", "were": "be", "been": "be", "has": "have", "had": "have", "did": "do"}
_WORDS_BY_POS_AND_POLARITY = {
    ("ADJ", 0.5): "attractive bright clear pretty best good great charming clean quiet kind warm",
    ("ADJ", -0.5): "bad broken dirty rude overpriced",
    ("ADJ", -0.25): "small old",
    ("NOUN", -0.5): "bedbug problem complaint",
    ("NOUN", 0.5): "gem",
    ("VERB", 0.5): "love like recommend",
    ("VERB", -0.5): "leak",
    ("ADV", 0.5): "well",
    ("ADV", -0.5): "uncomfortably",
}
LEXICON = Lexicon(
    {
        (word, pos): [Sense(polarity)]
        for (pos, polarity), words in _WORDS_BY_POS_AND_POLARITY.items()
        for word in words.split()
    }
)


def build_parse(*sentences):
    """Build a parse from sentences whose tokens are written `word/tag/dependency/head`.

    Write `word=lemma` where the two differ. The root has no `head`. Any other `head` refers to the nearest
    word of the sentence with that spelling.
    """
    parse = Parse([], [], [], [], [], [], [], [])
    for sentence_index, sentence in enumerate(sentences):
        tokens = [token.split("/") for token in sentence.split()]
        words = [token[0].partition("=")[0] for token in tokens]
        token_offset = len(parse.words)
        for index, (word, (spelling, tag, dep, *head)) in enumerate(zip(words, tokens, strict=True)):
            lemma = spelling.partition("=")[2] or _LEMMAS.get(word, word.lower())
            pos = next((pos for prefix, pos in _POS_BY_TAG_PREFIX.items() if tag.startswith(prefix)), "X")
            head_indices = (
                [
                    head_index
                    for head_index, other in enumerate(words)
                    if [other] == head and head_index != index
                ]
                if head
                else [index]
            )
            parse.words.append(word)
            parse.tags.append(tag)
            parse.pos.append("AUX" if lemma == "be" else pos)
            parse.lemmas.append(lemma)
            parse.heads.append(
                token_offset + min(head_indices, key=lambda head_index, index=index: abs(head_index - index))
            )
            parse.deps.append(dep)
            parse.sentences.append(sentence_index)
    widths = [
        len(word) + ("-" not in (word, *parse.words[index + 1 : index + 2]))
        for index, word in enumerate(parse.words)
    ]
    parse.starts.extend(accumulate(widths[:-1], initial=0))
    return parse


def extract_triplets(*sentences):
    return extract_from_parse(build_parse(*sentences), LEXICON).triplets


def extract_matches(*sentences):
    """Return each triplet as (feature, modifier, opinion, rule)."""
    return [
        (triplet.feature, triplet.modifier, triplet.opinion, triplet.rule)
        for triplet in extract_triplets(*sentences)
    ]


def extract_signs(*sentences):
    """Return each triplet as "feature opinion sign"."""
    return [
        f"{triplet.feature} {triplet.opinion} {'0+-'[(triplet.polarity > 0) - (triplet.polarity < 0)]}"
        for triplet in extract_triplets(*sentences)
    ]
