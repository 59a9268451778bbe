from training.mapping import labels


def test_training_pairs_exclude_held_out_and_ambiguous_terms():
    pairs = labels.read_training_pairs()
    assert pairs["wifi", "internet"]
    assert not pairs["wifi", "bed"]
    assert not any(labels.is_held_out(term) for term, _ in pairs)
    assert not pairs["pillow", "staff"]
    assert ("pillow", "bed") not in pairs


def test_score_mapping_counts_ambiguous_term_only_if_mapped(monkeypatch):
    monkeypatch.setattr(labels, "is_held_out", lambda term: True)
    answers = {"bed": {"bed"}, "zzz": {"bed"}, "qqq": {"bed", None}, "room": {None}, "beds": {"bed", None}}
    assert labels.score_mapping([labels.Domain("", ["bed", "room"], answers)]) == (5, 2 / 3, 1 / 2)


def test_packaged_tables_meet_precision_and_recall_floors():
    score = labels.score_mapping(list(labels.read_domains()))
    assert score.precision >= 0.9
    assert score.recall >= 0.6
