"""Reproduce the tables and figures of the polarity paper."""

from collections.abc import Iterator
from itertools import zip_longest

import pyarrow.compute as pc
from scipy.stats import gaussian_kde, scoreatpercentile

from benchmarks.papers import published
from opinionflow.cli.score_tables import format_table, format_threshold_table
from opinionflow.errors import InputError
from opinionflow.evaluation.datasets.questionnaire import read_questionnaires
from opinionflow.evaluation.survey import SurveyScores, predict_answers, score_survey
from opinionflow.mining.lexicon import load_lexicon
from opinionflow.mining.methods import Method
from opinionflow.results.reader import Results


def iter_sections(data_directory: str, method: Method, hotel_results: Results) -> Iterator[tuple[str, str]]:
    """Yield a title and a body for each table or figure of the paper."""
    yield "Tables 1 and 2, Figures 1 to 4", "No results: a quoted market study, notation and diagrams."
    yield "Table 3: the top hotel features", _format_top_features(hotel_results)
    lexicon, context = load_lexicon(), published.EXAMPLE_SENTENCE.split()
    rows = (
        (word, positive - negative, lexicon.polarity(word, "ADJ", context))
        for word, positive, negative in published.WORD_POLARITIES
    )
    title = f'Table 4: pos - neg in "{published.EXAMPLE_SENTENCE}"'
    yield title, format_table(["word", "paper", "opinionflow"], rows)
    survey_directory = f"{data_directory}/hotel-survey"
    questionnaires = read_questionnaires(survey_directory)
    for questionnaire in questionnaires:
        scores = score_survey(questionnaire, predict_answers(method, questionnaire))
        yield from _iter_answer_sections(questionnaire.name, scores)
        yield from _iter_cosine_sections(questionnaire.name, scores)
    for name in sorted(published.COSINES.keys() - {questionnaire.name for questionnaire in questionnaires}):
        yield f"Questionnaire {name}", f"Not reproduced: its answers are not in {survey_directory}."


def _format_top_features(results: Results) -> str:
    manifest = results.typed_manifest
    if manifest.settings.features:
        raise InputError(
            f"{results.directory} was mined with --features. The comparison requires discovered features."
        )
    salient = results.table("features").filter(pc.field("salient")).sort_by([("phi", "descending")])
    features = list(zip(salient["feature"].to_pylist(), salient["phi"].to_pylist(), strict=True))
    top_features = features[: len(published.TOP_FEATURES)]
    rows = (
        [*published_row, *computed_row]
        for published_row, computed_row in zip_longest(
            published.TOP_FEATURES, top_features, fillvalue=(None, None)
        )
    )
    match_count = sum(feature in dict(features) for feature in published.SURVEYED_FEATURES)
    return (
        f"{format_table(['paper', 'phi', 'opinionflow', 'phi'], rows, digits=0)}\n"
        f"The paper found {published.FEATURE_COUNT} features in about {published.REVIEW_COUNT:,} reviews, "
        f"and opinionflow found {len(features)} in {manifest.counts.review_count:,},\n"
        f"including {match_count} of the {len(published.SURVEYED_FEATURES)} that the paper names."
    )


def _iter_answer_sections(name: str, scores: SurveyScores) -> Iterator[tuple[str, str]]:
    distribution = scores.distribution
    computed_values = [
        scores.kappa,
        scores.kappa_of_signs,
        *(distribution[sign] + distribution[f"very {sign}"] for sign in ("positive", "negative")),
        distribution["not available"],
    ]
    rows = zip(
        published.SURVEY_STATISTICS, published.SURVEY_STATISTICS.values(), computed_values, strict=True
    )
    yield "Section 4.2 and Figure 5: the human answers", format_table(["", "paper, A and B", name], rows)
    for title, measure in (
        ("Figure 6: polarity recall", "recall"),
        ("Figure 7: sign precision", "sign_precision"),
    ):
        note = f"The paper's text: {published.CURVE_DESCRIPTIONS[measure]}."
        yield f"{title} by threshold, {name}", f"{format_threshold_table(scores, measure)}\n{note}"


def _iter_cosine_sections(name: str, scores: SurveyScores) -> Iterator[tuple[str, str]]:
    human_cosines, authors_cosine, system_cosine = (
        scores.person_cosines,
        scores.authors.cosine,
        scores.system.cosine,
    )
    minimum, median, maximum = scoreatpercentile(human_cosines, [0, 50, 100]).tolist()
    computed_cosines = {
        "lowest person": minimum,
        "mean person": scores.mean_person.cosine,
        "median person": median,
        "highest person": maximum,
        "authors' system": authors_cosine,
        "opinionflow": system_cosine,
    }
    rows = zip_longest(computed_cosines, published.COSINES.get(name, ()), computed_cosines.values())
    title = f"Table 5: cosine similarity to the human mean, {name}"
    yield title, format_table(["", "paper", "computed"], rows)
    grid = [step / 20 for step in range(12, 21)]
    header = ["cosine", *(f"{cosine:.2f}" for cosine in grid)]
    density_table = format_table(header, [["density", *gaussian_kde(human_cosines)(grid)]], digits=2)
    note = f"The authors' system scores {authors_cosine:.3f}, and opinionflow {system_cosine:.3f}."
    yield f"Figure 8: the density of the human cosines, {name}", f"{density_table}\n{note}"
