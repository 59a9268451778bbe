"""Format the top themes, features and pairs of a result for the terminal."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.cli.formatting import format_count, render_table
from opinionflow.results.reader import Results

_MAX_LISTED_THEMES = {"complaint": 10, "request": 5, "praise": 5}
_THEME_TITLES = {"complaint": "Top complaints", "request": "Top requests", "praise": "Top praise"}
_MAX_LISTED_RISING = 5
_MAX_LISTED_FEATURES = 10
_MAX_LISTED_PAIRS = 5
_MAX_LISTED_GROUPS = 4

Row = dict[str, Any]


def format_rankings(results: Results) -> Iterator[list[str]]:
    """Yield the lines of each table. A table without rows has none."""
    themes_by_group = _split_groups(results.table("themes").sort_by("rank"))
    features_by_group = _split_groups(results.table("features").filter(pc.field("polarity").is_valid()))
    groups = sorted(features_by_group, key=lambda group: -features_by_group[group][0]["reviews"])
    groups += sorted(themes_by_group.keys() - features_by_group.keys(), key=str)
    divisor = 2 if len(groups) > 1 else 1
    for group in groups[:_MAX_LISTED_GROUPS]:
        suffix = "" if group is None else f" of {group or 'no group'}"
        themes = themes_by_group.get(group, [])
        for kind, title in _THEME_TITLES.items():
            rows = [theme for theme in themes if theme["kind"] == kind]
            yield _format_themes(title + suffix, rows[: _MAX_LISTED_THEMES[kind] // divisor])
        rising = [theme for theme in themes if theme["rising"] and theme["kind"] != "praise"]
        yield format_rising(
            f"Rising{suffix}", sorted(rising, key=lambda theme: theme["q_value"])[:_MAX_LISTED_RISING]
        )
        features = features_by_group.get(group, [])[: _MAX_LISTED_FEATURES // divisor]
        yield _format_features(f"Top features{suffix}", features)
    if (unlisted_count := len(groups) - _MAX_LISTED_GROUPS) > 0:
        yield [f"The tables have {format_count(unlisted_count, 'more group')}."]
    yield _format_pairs(results)


def format_rising(title: str, themes: Sequence[Row]) -> list[str]:
    """Format the earlier and recent shares of `themes`, and `recent_since` if they have it."""
    has_dates = all("recent_since" in theme for theme in themes)
    rows = [
        (
            theme["theme"],
            theme["kind"],
            f"{theme['earlier_share']:.1%}",
            f"{theme['recent_share']:.1%}",
            str(theme.get("recent_since", "")),
        )
        for theme in themes
    ]
    return _format_table((title, "kind", "before", "after", "since" if has_dates else ""), rows)


def _split_groups(table: pa.Table) -> dict[str | None, list[Row]]:
    rows_by_group: dict[str | None, list[Row]] = {}
    for row in table.to_pylist():
        rows_by_group.setdefault(row.get("group"), []).append(row)
    return rows_by_group


def _format_themes(title: str, themes: Sequence[Row]) -> list[str]:
    gaps = ["" if theme["rating_gap"] is None else f"{theme['rating_gap']:+.1f}" for theme in themes]
    rows = [
        (theme["theme"], f"{theme['reviews']:,}", f"{theme['share']:.1%}", gap)
        for theme, gap in zip(themes, gaps, strict=True)
    ]
    return _format_table((title, "reviews", "share", "rating gap" if any(gaps) else ""), rows)


def _format_features(title: str, features: Sequence[Row]) -> list[str]:
    rows = [
        (row["feature"], f"{row['polarity']:+.2f}", f"{row['praises']:,}", f"{row['complaints']:,}")
        for row in features
    ]
    return _format_table((title, "polarity", "praise", "complain"), rows)


def _format_pairs(results: Results) -> list[str]:
    top_pairs = _select_top_pairs(pa.concat_tables(map(_select_top_pairs, results.parts("pairs"))))
    rows = [
        (
            f"{pair['feature']}: {'not ' if pair['negated'] else ''}{pair['opinion']}",
            f"{pair['polarity']:+.2f}",
            f"{pair['reliability']:.2f}",
            f"{pair['reviews']:,}",
            f"{pair['percentile']:.2f}",
        )
        for pair in top_pairs.to_pylist()
    ]
    header = ("Most reliable pairs", "polarity", "reliability", "reviews", "percentile")
    return _format_table(header, rows)


def _select_top_pairs(pairs: pa.Table) -> pa.Table:
    sort_keys = [("hub", "descending"), ("feature", "ascending"), ("opinion", "ascending")]
    return pairs.take(pc.select_k_unstable(pairs, _MAX_LISTED_PAIRS, sort_keys)) if len(pairs) else pairs


def _format_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Format a table whose first column is a name, and whose other columns are numbers."""
    if not rows:
        return []
    return render_table([header, *rows], right_aligned_columns=range(1, len(header)), column_gap=3)
