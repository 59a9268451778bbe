"""Assign triplets to the themes of their nearest centres."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import aggregate_by_key, with_columns
from opinionflow.mining.themes.centres import Centre, Indices, KeyBatch, match_centres
from opinionflow.mining.themes.keys import KEY_COLUMNS, Key, derive_keys, list_keys, split_groups
from opinionflow.mining.themes.merging import EVENT_TOPICS
from opinionflow.mining.themes.state import read_centres

# On these topics, an opinion with a subject can join a theme without one: "cable: stopped working".
_FALLBACK_TOPICS = (*EVENT_TOPICS, "billing", "reliability")


class ThemeMatcher:
    """Matches keys to the centres of one group."""

    def __init__(self, centres: Sequence[Centre]) -> None:
        # Index -1 means no centre.
        self._themes = pa.array([*(centre.theme for centre in centres), None], pa.string())
        self._is_default = np.array([centre.is_default for centre in centres])
        self._centres = KeyBatch.from_keys([centre.key for centre in centres])
        self._indices_by_subject = _index_subjects(self._centres.keys)

    def match_keys(self, keys: pa.Table) -> pa.Array:
        """Return the theme of each key: that of a centre with its subject, else of one with no subject."""
        matches = np.full(len(keys), -1)
        can_fall_back = np.asarray(pc.is_in(keys["topic"], pa.array(_FALLBACK_TOPICS)))
        has_centre = np.asarray(
            pc.is_in(keys["subject"], pa.array(key.subject for key in self._centres.keys))
        )
        rows = np.flatnonzero(has_centre | can_fall_back)  # only these are worth embedding
        batch, unmatched_by_kind = KeyBatch.from_keys(list_keys(keys.take(rows))), defaultdict(list)
        for (kind, subject), indices in _index_subjects(batch.keys).items():
            if subject:
                matches[rows[indices]] = self._match_subject(batch, indices, kind, subject)
                indices = indices[(matches[rows[indices]] < 0) & can_fall_back[rows[indices]]]
            unmatched_by_kind[kind].append(indices)
        for kind, index_arrays in unmatched_by_kind.items():
            indices = np.concatenate(index_arrays)
            matches[rows[indices]] = self._match_subject(batch, indices, kind, "")
        return self._themes.take(matches % len(self._themes))

    def _match_subject(self, batch: KeyBatch, indices: Indices, kind: str, subject: str) -> Indices | int:
        if (centre_indices := self._indices_by_subject.get((kind, subject))) is None:
            return -1
        centres, is_default = self._centres.take(centre_indices), self._is_default[centre_indices]
        matches, _ = match_centres(batch.take(indices), centres, is_default)
        return np.where(matches < 0, -1, centre_indices[matches])


def build_matchers(centres: pa.Table) -> dict[str, ThemeMatcher]:
    """Build the matcher of each group in the output of `discover_themes`."""
    return {group: ThemeMatcher(group_centres) for group, group_centres in read_centres(centres).items()}


def assign_themes(triplets: pa.Table, matchers: Mapping[str, ThemeMatcher]) -> pa.Table:
    """Add `theme` and `kind` to the output of `map_triplets`, given that of `build_matchers`."""
    keys = with_columns(derive_keys(triplets), index=np.arange(len(triplets)))
    distinct_keys = aggregate_by_key(
        keys.filter(pc.field("kind").is_valid()), KEY_COLUMNS, indices=("index", "list")
    )
    themes = np.full(len(triplets), None, object)
    for group, group_keys in split_groups(distinct_keys).items():
        if group in matchers:
            indices = group_keys["indices"].combine_chunks()
            key_themes = matchers[group].match_keys(group_keys).to_numpy(zero_copy_only=False)
            themes[indices.flatten().to_numpy()] = key_themes[indices.value_parent_indices().to_numpy()]
    return with_columns(triplets, theme=pa.array(themes, pa.string()), kind=keys["kind"])


def _index_subjects(keys: Sequence[Key]) -> dict[tuple[str, str], Indices]:
    indices_by_subject = defaultdict(list)
    for index, key in enumerate(keys):
        indices_by_subject[key.kind, key.subject].append(index)
    return {subject: np.array(indices) for subject, indices in indices_by_subject.items()}
