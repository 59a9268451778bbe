import pytest


def build_ratings_csv(*values, name="rating"):
    return f"{name};text\n" + "".join(f"{value};Good room.\n" for value in values)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        *(
            (value, (4, 5))
            for value in ["4", "4.0", "4,0", "4e0", "４", "FOUR", "4 stars", "★★★★☆", "⭐⭐⭐⭐"]
        ),
        *((value, (4, 5)) for value in ["4/5", "4 out of 5", "4.0 out of 5 stars", "Rated 4 out of 5 stars"]),
        *((value, (4, 5)) for value in ["Overall4", "Overall: 4", "4 - Very good", "Good (4)", "bubble_40"]),
        *((value, (5, 5)) for value in ["Excellent", "VERY_SATISFIED"]),
        *((value, (4, 5)) for value in ["Very good", "Somewhat satisfied"]),
        *((value, (3, 5)) for value in ["Average", "Neither satisfied nor dissatisfied"]),
        *((value, (2, 5)) for value in ["poor", "Dissatisfied"]),
        *((value, (1, 5)) for value in ["Terrible", "Very dissatisfied"]),
        ("Overall 8/10", (8, 10)),
        ("4,5 von 5 Sternen", (4.5, 5)),
        ("4/10", (4, 10)),
        ("80%", (80, 100)),
    ],
)
def test_parse_rating_supports_formats(read_records, write_file, value, expected):
    assert read_records(write_file(build_ratings_csv(value)), fields="rating rating_scale") == [expected]


@pytest.mark.parametrize(
    "value", ["n/a", "NaN", "inf", "-1", "6/5", "#DIV/0!", "99", "11", "1e99", "3 days ago"]
)
def test_build_record_flags_invalid_rating_without_changing_scale(read_records, write_file, value):
    records = read_records(
        write_file(build_ratings_csv(5, 3, value)), fields="rating rating_scale bad_rating reason"
    )
    assert records == [(5, 5, False, None), (3, 5, False, None), (None, None, True, None)]


@pytest.mark.parametrize(
    ("values", "name", "scale"),
    [
        ([2, "8,5", 4], "rating", 10),
        ([2, 85, 60], "rating", 100),
        ([2, 3], "Score (1-10)", 10),
        ([2, 3], "Rating out of 7", 7),
        ([2, 3], "Reviewer_Score", 10),
        ([2, 5, 5, 4, 10], "rating", 5),
        ([2, 3], "nps_score", 10),
        ([2] * 50 + [7], "rating", 5),
    ],
)
def test_infer_rating_scale_uses_values_and_column_name(read_records, write_file, values, name, scale):
    assert read_records(write_file(build_ratings_csv(*values, name=name)), fields="rating rating_scale")[
        0
    ] == (2, scale)


def test_rating_scale_option_applies_only_without_explicit_scale(read_records, write_file):
    assert read_records(write_file(build_ratings_csv(2, "2/5")), fields="rating_scale", rating_scale=10) == [
        10,
        5,
    ]


def test_rating_scale_column_applies_per_row(read_records, write_file):
    path = write_file("rating,rating_scale,text\n9,10,Good room.\n4,,Good bed.\n")
    assert read_records(path, fields="rating rating_scale") == [(9, 10), (4, 5)]
