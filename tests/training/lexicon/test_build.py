import numpy as np
import pytest
from scipy.special import logit

from training.lexicon.build import LexiconSources, build_lexicon, main
from training.lexicon.estimate import fit_logistic
from training.lexicon.mentions import Mention
from training.lexicon.synset_graph import build_graph


@pytest.fixture
def sources(wordnet):
    """Vectors whose first axis is the sign and whose second is being an opinion."""
    mentions, rating_bias, vectors = [], {}, {}

    def add_word(lemma, pos, vector, stars, positive=0, negative=0, neutral=0):
        vectors[lemma], rating_bias[lemma, pos] = np.array(vector, float), (stars, 1)
        for sign in [1] * positive + [-1] * negative + [0] * neutral:
            mentions.append(Mention((lemma, pos), "home", [], len(mentions) if sign else None, sign))

    add_word("good", "ADJ", [1, 1, 0], 0.1, positive=20)
    add_word("excellent", "ADJ", [2, 1, 0], 0.4, positive=20)
    add_word("bad", "ADJ", [-1, 1, 0], -0.4, negative=20)
    add_word("nasty", "ADJ", [-2, 1, 0], -0.9, negative=20)
    add_word("cheap", "ADJ", [0, 1, 0], 0, positive=14, negative=6)
    add_word("superb", "ADJ", [2, 1, 0], 0.4)
    add_word("glitchy", "ADJ", [-1, 1, 0], -0.5)
    add_word("mildew", "NOUN", [-1, 0, 1], -1, neutral=1)
    add_word("plastic", "NOUN", [-1, 0, 1], -1, neutral=50)
    for noun in ("room", "part", "price"):
        add_word(noun, "NOUN", [0, 0, 1], 0, neutral=50)
    return LexiconSources(wordnet, build_graph(wordnet), mentions, rating_bias, vectors)


def test_build_lexicon_infers_unlabelled_words_from_similar_ones(sources):
    lexicon = build_lexicon(sources)
    assert lexicon.polarity("superb", "ADJ") > lexicon.polarity("good", "ADJ") > 0
    assert lexicon.polarity("glitchy", "ADJ") < 0
    assert ("room", "NOUN") not in lexicon.senses


def test_strongly_negative_word_is_opinion_unless_labelled_neutral(sources):
    lexicon = build_lexicon(sources)
    assert lexicon.polarity("mildew", "NOUN") < 0 == lexicon.polarity("plastic", "NOUN")


def test_glosses_select_between_senses(sources):
    lexicon = build_lexicon(sources)
    assert [sense.signature for sense in lexicon.senses["cheap", "ADJ"]] == [
        {"price", "cost"},
        {"flimsy", "plastic"},
    ]
    assert lexicon.polarity("cheap", "ADJ", ["flimsy", "plastic"]) < 0 < lexicon.polarity("cheap", "ADJ")


def test_build_lexicon_ignores_input_order(sources):
    reversed_sources = sources._replace(
        mentions=sources.mentions[::-1], rating_bias=dict(reversed(sources.rating_bias.items()))
    )
    assert build_lexicon(reversed_sources).dumps() == build_lexicon(sources).dumps()


def test_fit_logistic_recovers_weighted_rate():
    fitted = fit_logistic(np.ones((2, 1)), np.array([1.0, 0]), np.array([3.0, 1]), np.zeros(1))
    assert fitted == pytest.approx([logit(3 / 4)])


def get_error_output(capsys, *arguments):
    with pytest.raises(SystemExit, match="2"):
        main([str(argument) for argument in arguments])
    return capsys.readouterr().err


def test_main_rejects_missing_data_and_vectors(tmp_path, capsys):
    assert f"{tmp_path} lacks the lexicon's source data" in get_error_output(capsys, tmp_path)
    (tmp_path / "triplets").mkdir()
    for name in ("triplets/home.train.jsonl", "amazon-reviews.jsonl.xz", "opinrank-hotels.tar.xz"):
        (tmp_path / name).touch()
    assert "Cannot use no_model for word vectors" in get_error_output(
        capsys, tmp_path, "--vectors", "no_model"
    )


def test_main_rejects_missing_wordnet_without_writing(tmp_path, capsys, monkeypatch):
    import nltk.corpus

    monkeypatch.setattr(
        nltk.corpus, "wordnet", nltk.corpus.LazyCorpusLoader("absent", nltk.corpus.CorpusReader)
    )
    assert "nltk.downloader wordnet" in get_error_output(
        capsys, "--plain", "--output", tmp_path / "plain.tsv"
    )
    assert not list(tmp_path.iterdir())


def test_plain_option_requires_output(capsys):
    assert "--plain needs --output" in get_error_output(capsys, "--plain")
