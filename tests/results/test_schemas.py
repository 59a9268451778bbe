from opinionflow.results.schemas import get_kept_column_names


def test_get_kept_column_names_prefixes_case_insensitive_collisions():
    assert get_kept_column_names(["brand", "Source", "BRAND"]) == ("brand", "kept_Source", "kept_BRAND")
