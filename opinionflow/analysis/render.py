"""Rendering of a review's text with its features and opinions highlighted."""

from collections.abc import Iterator
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opinionflow.analysis.types import Analysis, Triplet

# Translucent, to suit light and dark themes, and distinguishable without colour.
_STYLES = {
    "feature": "font-weight:bold",
    "positive": "background:#2166ac40;text-decoration:underline",
    "negative": "background:#d9520040;text-decoration:underline wavy",
    "neutral": "background:#88888840;text-decoration:underline dotted",
}


def get_sentiment(triplet: Triplet) -> str:
    """Return "positive", "negative" or "neutral"."""
    return "positive" if triplet.polarity > 0 else "negative" if triplet.polarity < 0 else "neutral"


def format_labels(triplet: Triplet) -> str:
    """Join the topic and the request flag: "features, request"."""
    return ", ".join(filter(None, (triplet.topic, "request" if triplet.request else None)))


def split_into_segments(analysis: Analysis) -> Iterator[tuple[str, str | None]]:
    """Split the text into segments styled "feature", a sentiment or None. Opinions take precedence."""
    styles: list[str | None] = [None] * len(analysis.text)
    spans = [
        (triplet.feature_start or 0, triplet.feature_end or 0, "feature") for triplet in analysis.triplets
    ]
    spans += [
        (triplet.opinion_start, triplet.opinion_end, get_sentiment(triplet)) for triplet in analysis.triplets
    ]
    for start, end, span_style in spans:
        styles[start:end] = [span_style] * (end - start)
    start = 0
    for style, group in groupby(styles):
        end = start + len(list(group))
        yield analysis.text[start:end], style
        start = end


def render_html(analysis: Analysis) -> str:
    """Render the highlighted text and its triplets as an escaped HTML paragraph."""
    text = "".join(
        f'<span style="{_STYLES[style]}">{escape(segment)}</span>' if style else escape(segment)
        for segment, style in split_into_segments(analysis)
    )
    summaries = [
        f"{triplet.feature or '(implicit)'}: {triplet.phrase} {triplet.polarity:+.2f}"
        + (f" ({labels})" if (labels := format_labels(triplet)) else "")
        for triplet in analysis.triplets
    ]
    caption = f"not read: {analysis.reason}" if analysis.reason else " · ".join(summaries)
    # The classes stop MathJax in a notebook from typesetting the text between two dollar signs.
    return (
        '<p class="tex2jax_ignore mathjax_ignore" style="white-space:pre-wrap">'
        f"{text}<br><small>{escape(caption)}</small></p>"
    )
