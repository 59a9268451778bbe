"""Discover and name the themes of counted keys."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import with_columns
from opinionflow.mining.themes.centres import Centre, Indices, KeyBatch, Weights, find_centres, match_centres
from opinionflow.mining.themes.clusters import Cluster
from opinionflow.mining.themes.keys import KINDS, PRAISE, Key, list_keys, split_groups
from opinionflow.mining.themes.merging import MIN_REVIEWS, merge_clusters
from opinionflow.mining.themes.naming import choose_name
from opinionflow.mining.themes.state import read_centres, tabulate_centres

# Bounds for each group and kind, besides `keys.MAX_KEYS`.
MAX_SUBJECTS = 300
MAX_SUBJECT_KEYS = 3000
MAX_CLUSTERS = 800
_MAIN_SUBJECT_COUNT = 8
_MIN_SHARE = 2e-4  # of the weight of its kind, that a theme must have


def discover_themes(counts: pa.Table, stored_centres: pa.Table) -> pa.Table:
    """Cluster keys into themes, extending those of an earlier commit.

    Args:
        counts: The output of `select_frequent_keys`, with all keys of each group that it contains.
        stored_centres: An earlier result of this function, or an empty table of its schema.

    Returns:
        The centres of all themes. A stored centre is dropped if its key no longer occurs.
    """
    stored_by_group, rows = read_centres(stored_centres), []
    for group, group_counts in split_groups(counts).items():
        centres = _select_live_centres(stored_by_group.get(group, []), group_counts)
        group_counts = _add_sign_shares(group_counts)
        for kind in KINDS:
            centres += _discover_centres(group_counts.filter(pc.field("kind") == kind), centres)
        rows += [(group, centre) for centre in centres]
    return tabulate_centres(rows, stored_centres.schema)


def _select_live_centres(centres: Sequence[Centre], counts: pa.Table) -> list[Centre]:
    """Select the centres whose key, and whose theme's name, some review still has."""
    keys = set(list_keys(counts)) if centres else set()
    live_centres = [centre for centre in centres if centre.key in keys]
    live_themes = {centre.theme for centre in live_centres if centre.names_theme}
    return [centre for centre in live_centres if centre.theme in live_themes]


def _add_sign_shares(counts: pa.Table) -> pa.Table:
    """Add the share of each key's phrase that has its sign. "Low cost" would misname a complaint."""
    phrase_indices = counts["phrase"].combine_chunks().dictionary_encode().indices.to_numpy()
    weights, is_praise = counts["reviews"].to_numpy(), np.asarray(pc.equal(counts["kind"], PRAISE))
    praise_shares = (np.bincount(phrase_indices, weights * is_praise) / np.bincount(phrase_indices, weights))[
        phrase_indices
    ]
    return with_columns(counts, sign_share=np.where(is_praise, praise_shares, 1 - praise_shares))


def _discover_centres(counts: pa.Table, known_centres: Sequence[Centre]) -> list[Centre]:
    """Return the centres that the keys in `counts`, of one group and kind, add to `known_centres`."""
    if not len(counts):
        return []
    keys = KeyBatch.from_keys(list_keys(counts))
    weights, review_hashes = (
        counts["reviews"].to_numpy(),
        np.column_stack([counts["min_hash"], counts["max_hash"]]),
    )
    sign_shares = counts["sign_share"].to_numpy()
    min_weight = max(MIN_REVIEWS, _MIN_SHARE * weights.sum())
    stored_centres = [centre for centre in known_centres if centre.key.kind == keys.keys[0].kind]
    clusters = sorted(
        _cluster_subjects(keys, weights, stored_centres, min_weight), key=lambda cluster: -cluster.weight
    )
    clusters = [
        cluster for rank, cluster in enumerate(clusters) if rank < MAX_CLUSTERS or cluster.stored_theme
    ]
    used_names, new_centres = {centre.theme for centre in known_centres}, []
    for cluster in sorted(merge_clusters(clusters), key=lambda cluster: -cluster.weight):
        members, centres = cluster.member_indices, [centre for centre in cluster.centres if not centre.theme]
        # A weight counts a review once for each of its keys, but this count is exact up to three.
        review_count = max(len(set(review_hashes[members].flat)), weights[members].max())
        if theme := cluster.stored_theme:
            new_centres += [centre._replace(theme=theme) for centre in centres]
        elif cluster.weight >= min_weight and review_count >= MIN_REVIEWS:
            theme, name_key = choose_name(cluster, keys, weights, sign_shares, used_names)
            used_names.add(theme)
            if all(centre.key != name_key for centre in centres):
                centres.append(Centre(name_key))
            new_centres += [
                centre._replace(theme=theme, names_theme=centre.key == name_key) for centre in centres
            ]
    return new_centres


def _cluster_subjects(
    keys: KeyBatch, weights: Weights, stored_centres: Sequence[Centre], min_weight: float
) -> Iterator[Cluster]:
    """Yield a cluster for each centre of each frequent subject."""
    stored_by_subject = defaultdict(list)
    for centre in stored_centres:
        stored_by_subject[centre.key.subject].append(centre)
    for subject, indices in _index_subjects(keys, weights, {centre.key for centre in stored_centres}):
        batch = keys.take(indices)
        if centres := find_centres(batch, weights[indices], stored_by_subject[subject], min_weight):
            centre_batch = batch.take([batch.keys.index(centre.key) for centre in centres])
            matches, is_near = match_centres(
                batch, centre_batch, np.array([centre.is_default for centre in centres])
            )
            for centre_index in sorted(set(matches.tolist()) - {-1}):
                is_member = matches == centre_index
                yield Cluster.from_centre(
                    centres[centre_index], keys, weights, indices[is_member], is_near[is_member]
                )


def _index_subjects(keys: KeyBatch, weights: Weights, stored_keys: set[Key]) -> Iterator[tuple[str, Indices]]:
    """Yield each subject to cluster, with the indices of its keys, which include all `stored_keys`."""
    subject_weights = Counter[str]()
    for key, weight in zip(keys.keys, weights.tolist(), strict=True):
        subject_weights[key.subject] += weight
    subjects = [subject for subject, _ in subject_weights.most_common(MAX_SUBJECTS)]
    # A wording that only names a main subject is a fragment, and is near many different statements.
    fragments, indices_by_subject = set(subjects[:_MAIN_SUBJECT_COUNT]) - {""}, defaultdict(list)
    for index, (key, wording) in enumerate(zip(keys.keys, keys.wordings, strict=True)):
        if wording not in fragments or key in stored_keys:
            indices_by_subject[key.subject].append(index)
    for subject in sorted({*subjects, *(key.subject for key in stored_keys)}):
        if indices := indices_by_subject[subject][:MAX_SUBJECT_KEYS]:
            yield subject, np.array(indices)
