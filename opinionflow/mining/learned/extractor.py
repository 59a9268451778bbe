"""The learned extractor: one pass of a small network gives a review's triplets, nouns and lemmas."""

from collections.abc import Sequence

from opinionflow.errors import InputError
from opinionflow.mining.learned.assembly import assemble_results
from opinionflow.mining.learned.decoding import decode_opinions
from opinionflow.mining.learned.model import NETWORK_FILE, REMEDY, VOCABULARY_FILE, read_file
from opinionflow.mining.learned.network import Format1Network, Network
from opinionflow.mining.learned.schema import DEFAULT_CONVENTION
from opinionflow.mining.learned.token_batch import tokenize_batch
from opinionflow.mining.learned.vocabulary import Vocabulary
from opinionflow.mining.learned.words import Lemmatizer
from opinionflow.mining.types import ExtractionResult, Extractor


def load_extractor(directory: str | None = None, convention: str = DEFAULT_CONVENTION) -> Extractor:
    """Load a learned extractor of format 1 or 2.

    Args:
        directory: A directory that training wrote, or None for the packaged model.
        convention: The labelling convention to follow. Only evaluation uses another than the default.

    Returns:
        A function from cleaned texts to one result per text.

    Raises:
        InputError: A file is missing or corrupt, or the model was not trained on `convention`.
    """
    try:
        vocabulary = Vocabulary.loads(read_file(directory, VOCABULARY_FILE))
    except ValueError as error:
        raise InputError(f"Cannot use {VOCABULARY_FILE} in {directory}: {error}. {REMEDY}") from error
    if convention not in vocabulary.conventions:
        choices = ", ".join(vocabulary.conventions)
        raise InputError(f"The extractor has no convention {convention!r}. Choose from: {choices}.")
    network, lemmatizer = _load_network(directory, vocabulary, convention), Lemmatizer(vocabulary)

    def extract_texts(texts: Sequence[str]) -> list[ExtractionResult]:
        tokens = tokenize_batch(texts)
        if not tokens.forms:
            return [ExtractionResult([], [], []) for _ in texts]
        predictions = network.predict(tokens)
        opinions = decode_opinions(predictions, tokens.passage_bounds, tokens.sentence_bounds)
        words = lemmatizer.build_words(tokens, predictions.tags, opinions)
        return assemble_results(texts, tokens, words, opinions, vocabulary)

    return extract_texts


def _load_network(directory: str | None, vocabulary: Vocabulary, convention: str) -> Network:
    model = read_file(directory, NETWORK_FILE)
    try:
        network = (Format1Network if vocabulary.format_version == 1 else Network)(
            model, vocabulary, convention
        )
    except Exception as error:  # ONNX Runtime's errors share no narrower base class
        raise InputError(f"Cannot use {NETWORK_FILE} in {directory}: {error} {REMEDY}") from error
    if network.word_count != len(vocabulary.words):
        raise InputError(
            f"{NETWORK_FILE} in {directory} was not trained with the {VOCABULARY_FILE} beside it: "
            f"it has {network.word_count} words, not {len(vocabulary.words)}. {REMEDY}"
        )
    return network
