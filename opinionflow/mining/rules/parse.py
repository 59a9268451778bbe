"""Convert reviews to tagged dependency parses."""

import gc
import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, islice
from typing import TYPE_CHECKING, NamedTuple, Protocol

from opinionflow.errors import InputError
from opinionflow.mining.rules import spacy_model
from opinionflow.mining.rules.passages import ParsedPassage, split_passages

if TYPE_CHECKING:
    from spacy.language import Language

_PASSAGE_BATCH_SIZE = 256
# spaCy never evicts a string from its vocabulary, so the model is reloaded above this many cache entries.
_MAX_CACHE_SIZE = 400_000


class Parse(NamedTuple):
    """One review's tokens, as parallel lists. Whitespace is not a token."""

    words: list[str]
    starts: list[int]
    """Offsets in the text, in code points."""
    tags: list[str]
    """Penn Treebank tags."""
    pos: list[str]
    """Universal parts of speech."""
    lemmas: list[str]
    """Lower-case lemmas."""
    heads: list[int]
    """Indices into these lists. A root is its own head."""
    deps: list[str]
    """Dependency labels."""
    sentences: list[int]
    """The zero-based index of each token's sentence."""


def load_parser(model: str | None = None) -> Callable[[Sequence[str]], list[Parse]]:
    """Load a thread-safe parser for cleaned reviews.

    Args:
        model: The name of an installed spaCy model, a model directory, or None for the default model.

    Returns:
        A function that returns one parse per text, independent of the other texts. A line break ends a
        sentence.

    Raises:
        InputError: `model` is missing, corrupt or unsuitable.
        OpinionflowError: The default model cannot be downloaded.
    """
    model_directory = spacy_model.locate_model(model)
    parser = _load_passage_parser(model_directory)
    lock = threading.Lock()  # The threads of a Beam worker may share the parser and its caches.

    def parse_passages(passages: Iterator[str]) -> Iterator[ParsedPassage]:
        nonlocal parser
        while batch := list(islice(passages, _PASSAGE_BATCH_SIZE)):
            if parser.get_cache_size() > _MAX_CACHE_SIZE:
                parser = _load_passage_parser(model_directory)
                gc.collect()
            yield from parser(batch)

    def parse_texts(texts: Sequence[str]) -> list[Parse]:
        passages_by_text = [list(split_passages(text)) for text in texts]
        parsed_passages = parse_passages(passage for passages in passages_by_text for passage in passages)
        with lock:
            return [
                _concatenate_passages(text, islice(parsed_passages, len(passages)))
                for text, passages in zip(texts, passages_by_text, strict=True)
            ]

    return parse_texts


class _PassageParser(Protocol):
    def __call__(self, passages: Sequence[str]) -> list[ParsedPassage]: ...

    def get_cache_size(self) -> int:
        """Return the approximate number of entries that parsing has added to the caches."""


def _load_passage_parser(model_directory: str) -> _PassageParser:
    # These imports are slow, so defer them to the processes that parse.
    import spacy

    from opinionflow.mining.rules.onnx_parser.parser import OnnxParser, is_model_supported

    try:
        nlp = spacy.load(model_directory, exclude=["ner", "senter"])
    except (OSError, ValueError) as error:
        raise InputError(
            f"spaCy cannot load the model in {model_directory}: {error}\nReinstall the model. If it is "
            "in opinionflow's cache, delete that directory to download it again."
        ) from error
    return OnnxParser(nlp) if is_model_supported(nlp) else _SpacyParser(nlp)


class _SpacyParser:
    """A parser that runs any model through spaCy's own pipeline."""

    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp
        self._initial_string_count = len(nlp.vocab.strings)

    def get_cache_size(self) -> int:
        return len(self._nlp.vocab.strings) - self._initial_string_count

    def __call__(self, passages: Sequence[str]) -> list[ParsedPassage]:
        # No batching: a batch can change floating-point rounding, and occasionally the parse.
        return [
            ParsedPassage(
                words=[token.text for token in doc],
                tags=[token.tag_ for token in doc],
                pos=[token.pos_ for token in doc],
                lemmas=[token.lemma_.lower() for token in doc],
                heads=[token.head.i for token in doc],
                deps=[token.dep_ for token in doc],
                is_sentence_start=[bool(token.is_sent_start) for token in doc],
            )
            for doc in map(self._nlp, passages)
        ]


def _concatenate_passages(text: str, passages: Iterator[ParsedPassage]) -> Parse:
    """Concatenate the parsed `passages` of `text`, and compute sentence indices and token offsets."""
    parse = Parse([], [], [], [], [], [], [], [])
    is_sentence_start: list[bool] = []
    for passage in passages:
        token_offset = len(parse.words)
        parse.words.extend(passage.words)
        parse.tags.extend(passage.tags)
        parse.pos.extend(passage.pos)
        parse.lemmas.extend(passage.lemmas)
        parse.heads.extend([token_offset + head for head in passage.heads])
        parse.deps.extend(passage.deps)
        is_sentence_start += passage.is_sentence_start
    parse.sentences.extend(islice(accumulate(is_sentence_start, initial=-1), 1, None))
    end = 0
    for word in parse.words:
        start = text.index(word, end)
        parse.starts.append(start)
        end = start + len(word)
    return parse
