import io
import lzma
import tarfile

import pytest

from opinionflow.mining.lexicon.senses import Lexicon, Sense
from training.lexicon.rating_bias import (
    compute_rating_bias,
    extract_word_forms,
    read_rated_reviews,
    read_unrated_reviews,
)


@pytest.mark.parametrize("negated", ["not so clean", "too small", "'t work", "' t work", "no bugs"])
def test_extract_word_forms_skips_negated_words(negated):
    assert extract_word_forms(f"Well-kept, {negated} but noted") == {"well-kept", "but", "noted"}


def test_compute_rating_bias_matches_manual_calculation():
    # Ratings are 3 ± 2, so each z-score is ±1. The prior has the weight of 10 reviews.
    small = [(5, {"gem"})] * 10 + [(1, {"bug"})] * 5 + [(1, {"bugs"})] * 4 + [(1, {"bugs", "once"})]
    large = [(5, {"bug"})] * 90 + [(1, set())] * 90

    def compute_bias(*corpora):
        return compute_rating_bias(corpora, lambda form: [form.rstrip("s")])

    assert compute_bias(small) == {"gem": (0.5, 0.5), "bug": (-0.5, 0.5)}
    assert compute_bias(small, large)["bug"] == pytest.approx(((-0.5 + 0.9) / 1.4, 1.4))


def test_read_rated_reviews(tmp_path):
    (tmp_path / "rated.xz").write_bytes(lzma.compress(b'{"rating": 2, "text": "It broke ."}\n'))
    assert list(read_rated_reviews(tmp_path / "rated.xz")) == [(2, {"it", "broke"})]


def test_read_unrated_reviews_estimates_stars_from_adjectives(tmp_path):
    text = b"good caf\xe9\nskipped\nbad bed\nskipped\nno adjective\n"
    with tarfile.open(tmp_path / "hotels.tar.xz", "w:xz") as archive:
        for name in ("inn", "stray.rar"):
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text))
    lexicon = Lexicon({("good", "ADJ"): [Sense(1)], ("bad", "ADJ"): [Sense(-1)]})
    assert [stars for stars, _ in read_unrated_reviews(tmp_path / "hotels.tar.xz", lexicon)] == [4, 2]
