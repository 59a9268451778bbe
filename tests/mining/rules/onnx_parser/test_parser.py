import numpy as np
import pytest
import spacy

from opinionflow.mining.rules import spacy_model
from opinionflow.mining.rules.onnx_parser import networks
from opinionflow.mining.rules.onnx_parser.parser import OnnxParser, is_model_supported


@pytest.fixture
def nlp():
    return spacy.load(spacy_model.locate_model(None), exclude=["ner", "senter"])


def test_is_model_supported_accepts_default_model(nlp):
    assert is_model_supported(nlp)


@pytest.mark.parametrize(
    "modify_model",
    [
        lambda nlp: nlp.add_pipe("sentencizer", first=True),
        lambda nlp: nlp.get_pipe_config("tok2vec")["model"]["embed"].update(include_static_vectors=True),
        lambda nlp: nlp.tokenizer.add_special_case("New York", [{"ORTH": "New York"}]),
        lambda nlp: nlp.get_pipe("attribute_ruler").add([[{"ORTH": "US"}]], {"POS": "PROPN"}),
        lambda nlp: nlp.get_pipe("attribute_ruler").add([[{"LOWER": "wifi"}]], {"TAG": "NN"}),
    ],
    ids=["extra_component", "static_vectors", "token_with_space", "case_sensitive_rule", "rule_sets_tag"],
)
def test_is_model_supported_rejects_incompatible_model(nlp, modify_model):
    modify_model(nlp)
    assert not is_model_supported(nlp)


def test_onnx_parser_uses_model_ruler_and_tokenizer(nlp):
    nlp.get_pipe("attribute_ruler").add([[{"LOWER": "front"}, {"TAG": "NN"}]], {"LEMMA": "reception"}, 1)
    nlp.tokenizer.add_special_case("wi-fi", [{"ORTH": "wi-fi"}])
    assert is_model_supported(nlp)

    [parsed] = OnnxParser(nlp)(["The front desk had a desk and wi-fi"])
    assert parsed.lemmas == ["the", "front", "reception", "have", "a", "desk", "and", "wi-fi"]


def test_networks_are_bit_identical_across_batch_sizes(nlp):
    tok2vec, tagger, parser = (nlp.get_pipe(name).model for name in ("tok2vec", "tagger", "parser"))
    embed = networks.build_embedding_network(tok2vec.get_ref("embed"))
    encode = networks.build_encoder_network(tok2vec.get_ref("encode"), tagger, parser)
    score_transitions = networks.build_transition_network(parser)
    margin = 2 * networks.get_context_width(tok2vec.get_ref("encode"))

    rng = np.random.default_rng(0)
    features = rng.normal(0, 1, (400, 6 * 96)).astype(np.float32)
    tokens = rng.integers(-1, 300, (400, 8), np.int32)
    [embeddings] = embed(features)
    _, vectors = encode(embeddings)
    table = networks.build_token_table(vectors)
    [scores] = score_transitions(table, tokens)

    for batch_size in [*range(1, 30), 127, 256]:
        rows = slice(batch_size % 7, batch_size % 7 + batch_size)
        np.testing.assert_array_equal(embed(features[rows])[0], embeddings[rows])
        np.testing.assert_array_equal(encode(embeddings[rows.start : rows.stop + margin])[1], vectors[rows])
        np.testing.assert_array_equal(score_transitions(table, tokens[rows])[0], scores[rows])
