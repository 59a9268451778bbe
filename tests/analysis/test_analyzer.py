import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import opinionflow
from opinionflow import InputError, analyze
from opinionflow.mining.facts import extract_facts
from opinionflow.mining.mapping.tables import FeatureSelection, map_triplets
from opinionflow.mining.methods import Method
from tests.record_factories import build_records

REVIEW = "The room was lovely but the wifi was slow."


def get_spans(analysis):
    text = analysis.text
    return [
        (
            text[triplet.feature_start : triplet.feature_end],
            text[triplet.opinion_start : triplet.opinion_end],
            triplet.polarity > 0,
        )
        for triplet in analysis.triplets
    ]


@pytest.mark.parametrize("method", ["learned", "rules"])
def test_analyze_string_returns_one_analysis(method):
    analysis = analyze(REVIEW, method=method)
    assert isinstance(analysis, opinionflow.Analysis)
    assert get_spans(analysis) == [("room", "lovely", True), ("wifi", "slow", False)]
    assert pickle.loads(pickle.dumps(analysis)) == analysis


def test_analyze_offsets_refer_to_raw_text():
    raw = "  😀 <p>Monday &amp; Tuesday.The <b>caf&eacute;</b> was   lovely.</p>\r\n\r\nThe bed was awful."
    assert get_spans(analyze(raw)) == [("caf&eacute;", "lovely", True), ("bed", "awful", False)]


@pytest.mark.parametrize(
    "create_column",
    [list, tuple, iter, np.array, pd.Series, pa.array, lambda texts: pa.chunked_array([texts])],
)
def test_analyze_iterable_preserves_order_and_missing_values(create_column):
    texts = [
        "The bed was awful.",
        None,
        *[REVIEW] * 70,
        "Das Zimmer war sehr schön und sauber.",
        "a " * 50_001,
    ]
    analyses = analyze(create_column(texts))
    assert [analysis.reason for analysis in analyses] == [
        None,
        "empty",
        *[None] * 70,
        "not_english",
        "too_long",
    ]
    assert list(analyses) == [analyze(text or "") for text in texts[:3]] + list(analyses[3:])
    assert analyses[71] == analyses[2]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (pd.DataFrame({"text": [REVIEW]}), "a DataFrame"),
        (pa.table({"text": [REVIEW]}), "a Table"),
        ({"text": REVIEW}, "a dict"),
        (REVIEW.encode(), "a bytes"),
        (None, "a NoneType"),
        ([REVIEW, 5], "Item 1 is the int 5"),
    ],
)
def test_analyze_rejects_non_text_input(texts, message):
    with pytest.raises(InputError, match=message):
        analyze(texts)


def test_analyze_maps_features_like_the_job():
    features, text = {"internet": (), "price": (), "room": ()}, f"Overpriced. {REVIEW}"
    polarities = {
        triplet.salient_feature: triplet.polarity for triplet in analyze(text, features=features).triplets
    }
    assert polarities.keys() == features.keys()
    facts = extract_facts(build_records({"text": text}), Method().load()).select(["group", "triplets"])
    job_triplets = map_triplets(facts, lambda group: FeatureSelection(features)).to_pylist()
    assert polarities == {row["salient_feature"]: row["polarity"] for row in job_triplets}


def test_analyze_maps_term_separately_from_topic():
    (triplet,) = analyze("The room was overpriced.", features=["price", "room"]).triplets
    assert (triplet.salient_feature, triplet.term_feature) == ("price", "room")


def test_analyze_accepts_single_string_alias():
    assert analyze(REVIEW, features={"net": "wifi"}).triplets[1].salient_feature == "net"


_FRAGMENTS = [
    "The room",
    "was",
    "awful",
    "great",
    "bed",
    ".",
    " ",
    " ",
    "<br>",
    "&amp;",
    "😀",
    "\r\n",
    "\ud83d",
]


@given(st.lists(st.sampled_from(_FRAGMENTS), max_size=40).map(" ".join) | st.text())
def test_analyze_spans_are_within_text(text):
    analysis = analyze(text)
    assert analysis.text == text
    assert all(0 <= triplet.opinion_start < triplet.opinion_end <= len(text) for triplet in analysis.triplets)


def test_analyze_does_not_import_beam():
    script = "import sys, opinionflow; opinionflow.analyze('Nice bed.').to_arrow(); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert "onnxruntime" in modules.split()
    assert not {"apache_beam", "spacy"} & set(modules.split())
