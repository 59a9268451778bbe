"""Parts of speech and lemmas, which spaCy supplies for a sample of the texts."""

import random
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import NamedTuple

from opinionflow.mining.cleaning.markup import clean_text
from opinionflow.mining.learned.schema import TAG_KEYS, Tag
from opinionflow.mining.learned.tokens import normalize_word, tokenize
from opinionflow.mining.learned.vocabulary import get_regular_lemma
from opinionflow.mining.rules.parse import Parse, load_parser
from opinionflow.mining.rules.spelling import normalize_spelling
from training.extractor.datasets import Row, read_rows

SAMPLE_SIZE = 70_000  # texts, for the lemma table
TAGGED_COUNT = 3000  # of those, for the teacher's part-of-speech head
_TEXTS_PER_BATCH = 500
_TAGS = {"NOUN": Tag.NOUN, "PROPN": Tag.NAME, "ADJ": Tag.ADJECTIVE, "VERB": Tag.VERB, "ADV": Tag.ADVERB}


class TaggedSample(NamedTuple):
    rows: list[Row]  # with `text`, and a tag for each of its tokens in `pos`
    lemmas: dict[str, dict[str, str]]  # tag -> word -> lemma, where it is not the regular one


def tag_sample(data_directory: Path, seed: int) -> TaggedSample:
    """Tag an equal number of texts from each file of reviews or training labels."""
    rng = random.Random(seed)
    paths = sorted(
        [*data_directory.glob("unlabelled/*.jsonl"), *data_directory.glob("labelled/*/*.train.jsonl")]
    )
    texts = []
    for rows in map(read_rows, paths):
        texts += [
            clean_text(row["text"]) for row in rng.sample(rows, min(len(rows), SAMPLE_SIZE // len(paths)))
        ]
    rng.shuffle(texts)
    parse_texts = load_parser()
    tagged_rows: list[Row] = []
    counts: Counter[tuple[str, Tag, str]] = Counter()
    for batch in batched(texts, _TEXTS_PER_BATCH, strict=False):
        for text, parse in zip(batch, parse_texts(list(map(normalize_spelling, batch))), strict=True):
            tokens = list(align_tokens(text, parse))
            counts.update(tokens)
            if len(tagged_rows) < TAGGED_COUNT:
                tagged_rows.append({"text": text, "pos": [int(tag) for _, tag, _ in tokens]})
    return TaggedSample(tagged_rows, build_lemma_table([token for token, _ in counts.most_common()]))


def align_tokens(text: str, parse: Parse) -> Iterator[tuple[str, Tag, str]]:
    """Yield each token's word, tag and lemma. A token that spaCy splits otherwise is its own lemma."""
    for word, start, _ in zip(*tokenize(text), strict=True):
        key, index = normalize_word(word), bisect_right(parse.starts, start) - 1
        if index < 0 or not word[0].isalnum():
            yield key, Tag.OTHER, key
            continue
        tag = Tag.PLURAL if parse.tags[index] == "NNS" else _TAGS.get(parse.pos[index], Tag.OTHER)
        yield key, tag, parse.lemmas[index] if normalize_word(parse.words[index]) == key else key


def build_lemma_table(tokens: Sequence[tuple[str, Tag, str]]) -> dict[str, dict[str, str]]:
    """Return each word's irregular lemma by tag, given `tokens` in order of descending frequency."""
    most_frequent = {(word, tag): lemma for word, tag, lemma in reversed(tokens)}
    table: dict[str, dict[str, str]] = defaultdict(dict)
    for (word, tag), lemma in most_frequent.items():
        lemma = "good" if (tag, lemma) == (Tag.ADJECTIVE, "well") else lemma  # spaCy's lemma of "better"
        if lemma != get_regular_lemma(word, tag) and word[-1].isalpha():
            table[TAG_KEYS[tag]][word] = lemma
    return dict(table)
