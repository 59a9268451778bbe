"""Format the features of a result as a `--features` file."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import aggregate_by_key, with_columns
from opinionflow.keys import REVIEW_KEY
from opinionflow.mining.mapping.feature_list import FeatureList, format_group_prefix, select_group_features
from opinionflow.mining.mapping.fitting import fit_feature_list
from opinionflow.results.reader import Results
from opinionflow.results.state import list_salient_features, read_state
from opinionflow.results.store import ResultStore

_HEADER = """\
# Edit this list, and apply it with: opinionflow run --output DIR --append --features FILE
# A line is `feature: alias, alias, !excluded term`. Compounds and similar terms follow without an alias.
# The comment above a feature counts its opinions by the reviewers' terms."""
_MAX_COMMENT_TERMS = 20
_COMMENT_WIDTH = 110
_IMPLICIT_TERM = "(no term)"


def format_feature_list(results: Results) -> str:
    """Return the salient features of `results` by rank, as a list that reproduces its term mapping.

    Raises:
        OpinionflowError: A later commit deleted one of the tables.
    """
    manifest = results.typed_manifest
    listed_features = {name: tuple(aliases) for name, aliases in (manifest.settings.features or {}).items()}
    terms = read_state(ResultStore(results.directory), "terms", manifest.state_paths.terms)
    opinion_counts = _count_opinions(results)
    lines = [_HEADER]
    for group, features in sorted(list_salient_features(results.parts("features")).items()):
        # A result without the `aliases` column has them only in the manifest.
        features |= select_group_features(listed_features, group)
        features = _fit_to_terms(features, terms.filter(pc.field("group") == group))
        prefix = format_group_prefix(group) if manifest.settings.group else ""
        for name, aliases in features.items():
            lines += ["", *_format_counts("", opinion_counts[group, name])]
            lines.append(f"{prefix}{name}: {', '.join(aliases)}" if aliases else prefix + name)
        lines += ["", *_format_counts(f"{prefix}Under no feature, ", opinion_counts[group, None])]
    return "\n".join(lines)


def _fit_to_terms(features: FeatureList, terms: pa.Table) -> FeatureList:
    tables = (terms.filter(pc.field("implied") == implied).to_pydict() for implied in (False, True))
    return fit_feature_list(
        features, *(dict(zip(table["term"], table["salient_feature"], strict=True)) for table in tables)
    )


def _count_opinions(results: Results) -> defaultdict[tuple[str, str | None], Counter[str]]:
    """Count the triplets of each term, by group and salient feature."""
    has_group = results.typed_manifest.settings.group is not None
    groups = results.table("reviews", [*REVIEW_KEY, "group"]) if has_group else None
    counts: defaultdict[tuple[str, str | None], Counter[str]] = defaultdict(Counter)
    for part in results.parts("triplets", [*REVIEW_KEY, "feature", "salient_feature"]):
        part = (
            with_columns(part, group=pa.repeat("", len(part)))
            if groups is None
            else part.join(groups, REVIEW_KEY)
        )
        rows = aggregate_by_key(part, ["group", "salient_feature", "feature"], count=("review_id", "count"))
        for row in rows.to_pylist():
            counts[row["group"], row["salient_feature"]][row["feature"] or _IMPLICIT_TERM] += row["count"]
    return counts


def _format_counts(label: str, counts: Counter[str]) -> Iterator[str]:
    """Yield the comment lines with the total and the commonest terms of `counts`."""
    items = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    entries = [f"{term} {count}" for term, count in items[:_MAX_COMMENT_TERMS]]
    if len(items) > _MAX_COMMENT_TERMS:
        entries.append(f"and {len(items) - _MAX_COMMENT_TERMS} more")
    total = f"{label}{counts.total()} opinion{'' if counts.total() == 1 else 's'}"
    text = " ".join((f"{total}: {', '.join(entries)}" if entries else total).split())
    yield from textwrap.wrap(text, _COMMENT_WIDTH, initial_indent="# ", subsequent_indent="#   ")
