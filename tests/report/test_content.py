"""Test the page's embedded data, without a browser."""

import shutil
from datetime import date

import msgspec
import numpy as np
import pytest

from opinionflow.report.content import build_content
from opinionflow.report.limits import ReportLimits
from opinionflow.report.render import render_html
from opinionflow.report.selection import ReportOptions, select_reviews
from opinionflow.results.reader import Results
from opinionflow.results.store import ResultStore
from tests.report.synthetic_results import ALDER, FRENCH_REVIEW_COUNT, ROYAL, TINY, VERSIONS, copy_results
from tests.stored_results import make_review, store_result


def build_test_content(results, limits=None, **options):
    return build_content(results, select_reviews(results, ReportOptions(**options)), limits or ReportLimits())


def get_review_values(content, name):
    return [content.metadata["values"][name][index] for index in content.columns[f"reviews.{name}"]]


def get_exclusions(content):
    return {description: count for _, items in content.metadata["exclusions"] for count, description in items}


def test_content_is_independent_of_batch_size(hotel_results, tmp_path, monkeypatch):
    expected = render_html(build_test_content(hotel_results))
    results = Results(shutil.copytree(hotel_results.directory, tmp_path / "copy", symlinks=True))
    store, table_paths = ResultStore(results.directory), dict(results.typed_manifest.table_paths)
    for name in ("triplets", "polarities"):
        table = results.table(name)
        parts = [store.write_part(name, table[start : start + 20]) for start in range(0, len(table), 20)]
        table_paths[name] = [part.path for part in reversed(parts)]
    results.typed_manifest = msgspec.structs.replace(results.typed_manifest, table_paths=table_paths)
    monkeypatch.setattr("opinionflow.report.selection._MIN_BATCH_ROWS", 50)
    assert render_html(build_test_content(results)) == expected


def test_entity_option_embeds_only_totals_of_other_entities(hotel_results):
    content = build_test_content(hotel_results, entities=[ROYAL, TINY])
    serialised = repr((content.metadata, content.quotes.excerpts))
    assert all(word in serialised for word in (ROYAL, TINY, "dirty"))
    assert not any(word in serialised for word in (ALDER, "rude", "delicious"))
    assert len(content.columns["reviews.day"]) == 25 + 2 + FRENCH_REVIEW_COUNT
    assert max(row["reviews"] for row in content.metadata["unselected_votes"]) == 73


def test_date_options_are_inclusive_and_exclude_undated_reviews(hotel_results):
    content = build_test_content(hotel_results, since=date(2024, 11, 15), until=date(2024, 12, 1))
    days = np.array(get_review_values(content, "day"), "datetime64[D]").astype(str).tolist()
    assert sorted(days) == ["2024-11-15"] * 6 + ["2024-12-01"] * 2
    assert len(set(content.quotes.columns["review"].tolist())) == 8


def test_unanalysed_records_have_rating_and_language(hotel_results):
    content = build_test_content(hotel_results)
    records = zip(*(get_review_values(content, name) for name in ("omission", "rating")), strict=True)
    expected = [("empty", None), *[("not_english:fr", 1)] * FRENCH_REVIEW_COUNT]
    assert sorted(record for record in records if record[0]) == expected


def test_language_is_detected_if_result_lacks_it(hotel_results, tmp_path):
    results = copy_results(hotel_results, tmp_path / "copy", "rejects", detail=lambda detail: None)
    assert "not_english:fr" in build_test_content(results).metadata["values"]["omission"]


def test_exclusions_count_emoji_copies_and_missing_dates(hotel_results):
    exclusions = get_exclusions(build_test_content(hotel_results))
    assert exclusions["Records with no words, such as a rating or emoji alone"] == 1
    assert exclusions["Reviews also posted under another name: totals count them once"] == 1
    assert exclusions["Reviews with no readable date, which trends and date filters leave out"] == 2


def test_versions_are_in_natural_order(hotel_results):
    assert build_test_content(hotel_results).metadata["values"]["version"] == [None, *VERSIONS]


def test_mixed_rating_scales_are_normalised(tmp_path):
    reviews = [make_review(1, rating=4.0), make_review(2, rating=6.0, rating_scale=10.0)]
    content = build_test_content(Results(store_result(tmp_path, reviews)))
    assert get_review_values(content, "rating") == [4, 3]


def test_small_quote_pool_rates_like_its_reviews(tmp_path):
    # The latest reviews, which are otherwise preferred, are the few that rate highly.
    reviews = [
        make_review(
            index, polarity=-0.5, rating=1.0 + 4 * (index >= 160), date=date(2024, 1 + index // 20, 1)
        )
        for index in range(200)
    ]
    content = build_test_content(Results(store_result(tmp_path, reviews)), ReportLimits(max_quotes=10))
    ratings = np.array(get_review_values(content, "rating"))
    assert ratings[content.quotes.columns["review"]].mean() == pytest.approx(ratings.mean())


def test_limits_retain_commonest_praise_themes_and_all_complaints(hotel_results):
    content = build_test_content(hotel_results, ReportLimits(max_praise_themes=1))
    themes = hotel_results.table("themes").to_pylist()
    expected = {row["theme"] for row in themes if row["kind"] != "praise" or row["rank"] == 1}
    assert {theme["name"] for theme in content.metadata["lists"]["themes"]} == expected
    assert len(expected) < len(themes)


def test_small_entity_has_quote_in_small_pool(tmp_path):
    reviews = [make_review(index, "Large" if index else "Small", polarity=-0.5) for index in range(400)]
    content = build_test_content(Results(store_result(tmp_path, reviews)), ReportLimits(max_quotes=12))
    assert "Small" in np.array(get_review_values(content, "segment"))[content.quotes.columns["review"]]
