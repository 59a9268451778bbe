import json
import zlib

import numpy as np
import onnx

from opinionflow.mining.learned import model
from opinionflow.mining.learned.extractor import load_extractor
from opinionflow.mining.learned.network import Network
from opinionflow.mining.learned.schema import MIN_OPINION_PROBABILITY, OUTSIDE, Tag
from opinionflow.mining.learned.token_batch import tokenize_batch
from opinionflow.mining.learned.tokens import PASSAGE_TOKENS
from opinionflow.mining.learned.vocabulary import Vocabulary

# The inputs and outputs of extractor format 1. Each output is a lookup of the token's code.
FORMAT_1_GRAPH = """
<ir_version: 9, opset_import: ["": 17]>
student (int64[T, B] codes, int64[B] lengths) => (
    float[B, T, 3] opinion, float[B, T, 3] feature, float[B, T, 3] sentiment, float[B, T, T] links,
    int64[B, T] tags
) {
    rows = Transpose(codes)
    opinion = Gather(opinion_table, rows)
    feature = Gather(feature_table, rows)
    sentiment = Gather(sentiment_table, rows)
    tags = Gather(tag_table, rows)
    links = Einsum<equation = "bik,bjk->bij">(opinion, feature)
}
"""


def get_output_bytes(predictions, first, last):
    rows = predictions.rows[first:last][
        predictions.opinion[first:last, OUTSIDE] < 0.99 - MIN_OPINION_PROBABILITY
    ]
    token_outputs = [output[first:last] for output in predictions[:3]]
    heads = predictions.heads[rows, : predictions.heads.shape[1] - PASSAGE_TOKENS + last - first]
    return [output.tobytes() for output in (*token_outputs, heads)]


def test_predict_is_bit_identical_in_any_batch():
    vocabulary = Vocabulary.loads(model.read_file(None, model.VOCABULARY_FILE))
    network = Network(model.read_file(None, model.NETWORK_FILE), vocabulary, "default")
    rng = np.random.default_rng(0)
    words = ["awful", "great", "room", "was", "the", "not", "app", "crashes", "Glorp"]
    texts = [
        " ".join(rng.choice(words, length)) for length in [1, 1, 2, *rng.permutation(PASSAGE_TOKENS) + 1]
    ]
    batch = tokenize_batch(texts)
    predictions = network.predict(batch)
    assert len(predictions.heads) > len(texts)
    for text, first, last in zip(texts, batch.text_bounds, batch.text_bounds[1:], strict=False):
        expected = get_output_bytes(network.predict(tokenize_batch([text])), 0, last - first)
        assert get_output_bytes(predictions, first, last) == expected


def test_format_1_extractor_loads(tmp_path):
    # A code is 4 times the row plus the shape. Rows below 1024 are the hashed suffixes of unknown words.
    dirty, beds, unknown = 4 * 1024 + 1, 4 * 1025, 4 * (zlib.crc32(b"ful") % 1024)
    opinion, feature, sentiment = np.tile(np.float32([1, 0, 0]), (3, 4 * 1026, 1))
    opinion[[dirty, unknown]] = feature[beds] = (0, 1, 0)
    sentiment[unknown] = (0, 0.25, 0.75)
    tags = np.zeros(4 * 1026, np.int64)
    tags[beds] = Tag.PLURAL
    network = onnx.parser.parse_model(FORMAT_1_GRAPH)
    for name, table in {"opinion": opinion, "feature": feature, "sentiment": sentiment, "tag": tags}.items():
        network.graph.initializer.append(onnx.numpy_helper.from_array(table, f"{name}_table"))
    onnx.helper.set_model_props(network, {"words": "2"})
    onnx.save(network, tmp_path / model.NETWORK_FILE)
    vocabulary = {
        "format": 1,
        "words": ["dirty", "beds"],
        "lemmas": {},
        "usage": {"dirty": [0.9, -1, 0.6, 0.7]},
    }
    (tmp_path / model.VOCABULARY_FILE).write_text(json.dumps(vocabulary))

    results = load_extractor(str(tmp_path))(["Dirty beds", "so restful"])
    assert [
        (triplet.feature, triplet.phrase, triplet.polarity, triplet.topic, triplet.request)
        for result in results
        for triplet in result.triplets
    ] == [
        ("bed", "dirty", -0.667, None, False),
        (None, "restful", 0.5, None, False),
    ]
