"""Parse the user-defined feature list of `--features`."""

import os
import re
import unicodedata
from collections.abc import Mapping, Sequence

from opinionflow import storage
from opinionflow.errors import InputError
from opinionflow.mining.mapping.normalize import normalize_term

# Feature -> aliases, in the syntax of the file: a feature may start with a group prefix, and an alias with
# `EXCLUSION_PREFIX`. The manifest stores this mapping as it is.
FeatureList = dict[str, tuple[str, ...]]
# A file path, the lines of such a file, or a mapping from feature to aliases.
FeatureListSource = str | os.PathLike[str] | Sequence[str] | Mapping[str, Sequence[str]]

EXCLUSION_PREFIX = "!"  # marks a term that must not map to the feature

_COMMENT = re.compile(r"^\s*#.*|\s#.*")  # the "#" of "c#" starts no comment
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
_GROUP = re.compile(r"\s*\[([^\]]*)\] *")
_SEPARATOR = re.compile(r"[,;\t]")
_SYNTAX_HINT = "Write one feature per line, as `feature` or `feature: alias, alias, !excluded term`."


def read_feature_list(source: FeatureListSource) -> FeatureList:
    """Read a feature list from a file, a sequence of lines or a mapping.

    Args:
        source: A path or URL, the lines of a feature list, or a mapping from feature to aliases.

    Returns:
        The aliases of each feature, in lower case.

    Raises:
        InputError: The file is unreadable, or `parse_feature_list` rejects the content.
    """
    if isinstance(source, str | os.PathLike):
        return parse_feature_list(storage.read_text(os.fspath(source)))
    if isinstance(source, Mapping):
        source = [
            f"{name}: {aliases if isinstance(aliases, str) else ', '.join(aliases)}"
            for name, aliases in source.items()
        ]
    return parse_feature_list("\n".join(source))


def parse_feature_list(text: str) -> FeatureList:
    """Parse the text of a feature list. The aliases of a feature that is listed twice are merged.

    Args:
        text: One `feature` or `feature: alias, !excluded term` per line, optionally after `[group]`.

    Returns:
        The aliases of each feature, in lower case.

    Raises:
        InputError: A line is malformed, a term is assigned to two features, or there is no feature.
    """
    features: FeatureList = {}
    names: dict[str, str] = {}  # normalized name -> feature
    assignments: dict[str, tuple[str, int]] = {}  # normalized term -> (feature, line number)
    for line_number, line in enumerate(unicodedata.normalize("NFKC", text).lstrip("\ufeff").splitlines(), 1):
        prefix, terms = _parse_line(line, line_number)
        if not terms:
            continue
        name = names.setdefault(prefix + normalize_term(terms[0]), prefix + terms[0])
        features.setdefault(name, ())
        for term in terms:
            if term.startswith(EXCLUSION_PREFIX):
                features[name] += () if term in features[name] else (term,)
            elif (key := prefix + normalize_term(term)) not in assignments:
                assignments[key] = name, line_number
                features[name] += () if prefix + term == name else (term,)
            elif assignments[key][0] != name:
                previous_name, previous_line_number = assignments[key]
                raise InputError(
                    f"Line {line_number} of the feature list assigns {term!r} to {name!r}, but line "
                    f"{previous_line_number} assigns it to {previous_name!r}. Assign it to one feature only."
                )
    if not features:
        raise InputError(f"The feature list contains no feature. {_SYNTAX_HINT}")
    return features


def format_group_prefix(group: str) -> str:
    """Return the text that restricts a line of a feature list to the `--group` value `group`."""
    return f"[{' '.join(unicodedata.normalize('NFKC', group).replace(']', ')').split())}] "


def select_group_features(features: FeatureList, group: str | None) -> FeatureList:
    """Return the features that are listed for `group`, or else those that are listed without a group."""
    prefix = format_group_prefix(group or "")
    group_features = {
        name.removeprefix(prefix): features[name] for name in features if name.startswith(prefix)
    }
    return group_features or {name: features[name] for name in features if not _GROUP.match(name)}


def _parse_line(line: str, line_number: int) -> tuple[str, list[str]]:
    """Return the group prefix of `line`, and its feature followed by its aliases."""
    group = _GROUP.match(line)
    content = _BULLET.sub("", _COMMENT.sub("", line[group.end() if group else 0 :]))
    name_text, _, alias_text = content.partition(":")
    names, aliases = _split_terms(name_text), _split_terms(alias_text)
    if not (group or names or aliases):
        return "", []
    if len(names) != 1 or ":" in alias_text or names[0].startswith(EXCLUSION_PREFIX):
        raise InputError(
            f"Line {line_number} of the feature list is malformed: {line.strip()[:80]!r}. {_SYNTAX_HINT}"
        )
    return format_group_prefix(group[1]) if group else "", names + aliases


def _split_terms(text: str) -> list[str]:
    """Split `text` into lower-case terms, dropping quotes, empty cells and horizontal rules ("-----")."""
    terms = (" ".join(term.lower().split()).strip("\"'“”‘’ ") for term in _SEPARATOR.split(text))
    return [term for term in terms if any(map(str.isalnum, term))]
