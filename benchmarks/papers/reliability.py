"""Reproduce the tables and figures of the reliability paper."""

from collections.abc import Iterator
from functools import partial
from itertools import zip_longest

import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.papers import published
from opinionflow.cli.score_tables import Cell, format_table
from opinionflow.evaluation.datasets.labelled_texts import read_labelled_sets
from opinionflow.evaluation.triplets import predict_triplets, score_sets
from opinionflow.mining.methods import Method
from opinionflow.results.reader import Results

_UNPUBLISHED_NOTE = "The paper's phone reviews and their labels are not published"


def iter_sections(
    data_directory: str, method: Method, product_results: Results | None
) -> Iterator[tuple[str, str]]:
    """Yield a title and a body for each table or figure of the paper."""
    yield "Figures 1 and 2", "No results: diagrams."
    yield (
        "Section 4.1, Table 2 and Figure 3: feature-opinion pairs",
        _format_pair_scores(data_directory, method),
    )
    if product_results is None:
        yield "Tables 1, 3, 4 and 5", f"{_UNPUBLISHED_NOTE}. Pass a result for other products to --products."
        return
    pairs = product_results.table("pairs").sort_by(
        [("hub", "descending"), ("feature", "ascending"), ("opinion", "ascending")]
    )
    note = f"{_UNPUBLISHED_NOTE}, so the remaining opinionflow results are for other products."
    yield "Table 1: features, modifiers and opinions", f"{note}\n{_format_opinions(pairs)}"
    yield "Table 3: the most reliable pairs", _format_top_pairs(pairs)
    yield "Table 4: the reliability of the paper's examples", _format_example_pairs(pairs)
    authorities = sorted(product_results.table("authorities")["authority"].to_pylist(), reverse=True)[:5]
    rows = ([rank, *values] for rank, values in enumerate(zip_longest(published.AUTHORITIES, authorities), 1))
    yield (
        "Table 5: the highest authorities, scaled",
        format_table(["rank", "paper", "opinionflow"], rows, digits=4),
    )


def _format_pair_scores(data_directory: str, method: Method) -> str:
    labelled_sets = read_labelled_sets([f"{data_directory}/triplets"])
    scores = score_sets(labelled_sets, partial(predict_triplets, method.load()))
    rows = list(published.PAIR_SCORES)
    for name, set_scores in scores.sets.items():
        overlap = set_scores.pairs_overlap
        rows.append((f"opinionflow: {name}", overlap.precision * 100, overlap.recall * 100, overlap.f1 * 100))
    table = format_table(["", "precision", "recall", "F1"], rows, digits=2)
    return f"{_UNPUBLISHED_NOTE}, so opinionflow is scored on other texts, by span overlap.\n{table}"


def _format_opinions(pairs: pa.Table) -> str:
    rows: list[list[Cell]] = []
    for feature, published_modifiers, published_opinions in published.TRIPLETS:
        top_pairs = pairs.filter((pc.field("feature") == feature) & ~pc.field("negated"))[:5]
        modifiers = list(dict.fromkeys(pc.list_flatten(top_pairs["modifiers"]).to_pylist()))[:4]
        opinions = top_pairs["opinion"].to_pylist()
        rows.append([feature, "paper", published_modifiers, published_opinions])
        rows.append(["", "opinionflow", ", ".join(modifiers) or None, ", ".join(opinions) or None])
    return format_table(["feature", "", "modifiers", "opinions"], rows)


def _format_top_pairs(pairs: pa.Table) -> str:
    top_pairs = (
        [pair["feature"], "not " * pair["negated"] + pair["opinion"], pair["reliability"]]
        for pair in pairs[:5].to_pylist()
    )
    rows = (
        [*published_row, *computed_row]
        for published_row, computed_row in zip_longest(published.TOP_PAIRS, top_pairs, fillvalue=[None] * 3)
    )
    return format_table(
        ["paper", "opinion", "reliability", "opinionflow", "opinion", "reliability"], rows, digits=4
    )


def _format_example_pairs(pairs: pa.Table) -> str:
    pairs_by_key = {
        (pair["feature"], pair["opinion"]): pair for pair in pairs.filter(~pc.field("negated")).to_pylist()
    }
    rows: list[list[Cell]] = []
    for feature, opinion, published_reliability in published.EXAMPLE_PAIRS:
        pair = pairs_by_key.get((feature, opinion), {})
        rows.append([feature, opinion, published_reliability, pair.get("reliability"), pair.get("reviews")])
    return format_table(["feature", "opinion", "paper", "opinionflow", "reviews"], rows, digits=4)
