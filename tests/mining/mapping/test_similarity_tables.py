from opinionflow.mining.mapping import similarity_tables


def test_serialize_table_sorts_entries_and_round_trips(tmp_path):
    text = similarity_tables.serialize_table(
        {"staff": {"waiter": 1.004, "clerk": 1.0, "maid": 2.5}, "bar": {"minibar": -1}}
    )
    assert text == "bar\tminibar:-1\nstaff\tmaid:2.5 clerk:1 waiter:1\n"
    (tmp_path / "table.tsv").write_text(text)
    assert similarity_tables.get_term_scores(tmp_path / "table.tsv", "staff") == {
        "maid": 2.5,
        "clerk": 1,
        "waiter": 1,
    }
    assert similarity_tables.get_term_scores(tmp_path / "table.tsv", "pool") == {}
