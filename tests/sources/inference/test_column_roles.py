import pytest

from opinionflow.errors import InputError
from opinionflow.sources.options import ReadOptions
from opinionflow.sources.planner import plan_input

ROOM_TEXT, BED_TEXT, NOISE_TEXT = "The room was clean.", "The bed was not good.", "It is very quiet."
TEXTS = [ROOM_TEXT, BED_TEXT, NOISE_TEXT, "We loved the pool."]


@pytest.mark.parametrize("name", ["text", "REVIEW TEXT", "review_text", "reviews.text", " Guest-Comments: "])
def test_match_role_ignores_case_whitespace_and_punctuation(read_records, write_file, name):
    assert read_records(write_file(f"other,{name}\nx,{ROOM_TEXT}\n"), fields="text") == [ROOM_TEXT]


def test_file_plan_lists_used_and_unused_columns(write_file):
    (file,) = plan_input(
        [str(write_file(f"Hotel,Guest,Review\nInn,Sam,{ROOM_TEXT}\n"))], ReadOptions(), 1
    ).files
    assert (file.used_columns, file.unused_columns) == ({"text": ["Review"], "entity": ["Hotel"]}, ["Guest"])


@pytest.mark.parametrize("header", ["Review,Comment", "Q1,Q2", "Description,Q2"])
def test_resolve_roles_requires_option_for_ambiguous_text_column(read_records, write_file, header):
    first, second = header.split(",")
    path = write_file(
        f"{header},rating,date\n{ROOM_TEXT},{BED_TEXT},4,2024-01-02\n{BED_TEXT},{NOISE_TEXT},4,2024-01-02\n"
    )
    with pytest.raises(InputError, match=f"--column text=NAME. Candidates: '{first}', '{second}'"):
        read_records(path)
    assert read_records(path, fields="text", columns={"text": second.lower()}) == [BED_TEXT, NOISE_TEXT]


@pytest.mark.parametrize(
    ("other_column", "value"), [("feedback", "1"), ("Comment", "positive"), ("description", BED_TEXT)]
)
def test_resolve_roles_prefers_text_to_flag_label_or_description(
    read_records, write_file, other_column, value
):
    assert read_records(write_file(f"{other_column},review\n{value},{ROOM_TEXT}\n"), fields="text") == [
        ROOM_TEXT
    ]


def test_resolve_roles_reports_prose_column_despite_label_with_text_alias(read_records, write_file):
    with pytest.raises(InputError, match="Candidates: 'Said'"):
        read_records(write_file(f"Feedback,Said\npositive,{ROOM_TEXT}\nnegative,{BED_TEXT}\n"))


def test_resolve_roles_ignores_remarks_with_pros_and_cons(read_records, write_file):
    path = write_file(f"pros,cons,likes,remarks,rating,date\n{ROOM_TEXT},Nothing.,3,checked,4,2024-01-02\n")
    assert read_records(path, fields="text pros cons") == [("", ROOM_TEXT, "")]


def test_resolve_roles_rejects_file_without_header(read_records, write_file):
    with pytest.raises(InputError, match="add a header row"):
        read_records(write_file(f"{BED_TEXT},2\n{ROOM_TEXT},5\n{NOISE_TEXT},4\n"))


@pytest.mark.parametrize(
    ("name", "ids", "is_review_id"),
    [
        ("id", "007 008 009 010", True),
        ("id", "901 17 5230 44", True),
        ("id", "a b a c", True),
        ("review_id", "1 2 3 4", True),
        ("id", "1 2 3 4", True),
        ("id", "3 0 2 1", True),
        ("id", "1 2 3 1", True),
        ("review_key", "a b c d", True),
        ("Response ID", "a b c d", True),
        ("order_id", "a b c d", False),
        ("index", "0 1 2 3", False),
        ("id", "h1 h1 h1 h2", False),
        ("Unnamed: 0", "4 9 11 12", False),
    ],
)
def test_resolve_roles_detects_review_id_column(read_records, write_file, name, ids, is_review_id):
    rows = "".join(
        f"{review_id},{hotel},{text}\n"
        for review_id, hotel, text in zip(ids.split(), "XXXY", TEXTS, strict=True)
    )
    records = read_records(write_file(f"{name},hotel,text\n{rows}"), fields="review_id")
    assert records == (ids.split() if is_review_id else [None] * 4)


def test_resolve_roles_ignores_constant_review_id(read_records, write_file):
    assert set(
        read_records(
            write_file("review_id,text\n" + "".join(f"r,Room {index} was good.\n" for index in range(20))),
            fields="review_id",
        )
    ) == {None}


def test_resolve_roles_disables_role_with_empty_name(read_records, write_file):
    assert read_records(
        write_file(f"review_id,text\nr1,{ROOM_TEXT}\n"), fields="review_id", columns={"review_id": ""}
    ) == [None]


@pytest.mark.parametrize(("names", "entities"), [("Ann Bo Cy Di", [""] * 4), ("X X Y Y", list("XXYY"))])
def test_resolve_roles_uses_name_as_entity_only_if_values_repeat(read_records, write_file, names, entities):
    rows = "".join(f"{name},{text}\n" for name, text in zip(names.split(), TEXTS, strict=True))
    assert read_records(write_file(f"name,text\n{rows}"), fields="entity") == entities


def test_resolve_roles_ignores_entity_title(read_records, write_file):
    rows = "".join(f"{name},{name}-1,{text}\n" for name, text in zip(["Inn", "Ritz"] * 2, TEXTS, strict=True))
    records = read_records(write_file(f"title,placeId,text\n{rows}"), fields="entity title")
    assert records == [("Inn", ""), ("Ritz", "")] * 2


def test_read_records_copies_keep_and_group_columns(read_records, write_file):
    first = write_file(f"Brand,Category,Hotel,text\nAcme,Phones ,X,{ROOM_TEXT}\n", "a.csv")
    second = write_file(f"category,text\nShoes,{BED_TEXT}\n", "b.csv")
    records = read_records(first, second, fields="kept group", keep=("brand", "entity"), group="category")
    assert records == [(["Acme", "X"], "Phones"), (["", ""], "Shoes")]


@pytest.mark.parametrize("option", [{"keep": ("brnad",)}, {"group": "brnad"}, {"columns": {"text": "brnad"}}])
def test_plan_input_rejects_unknown_option_column(read_records, write_file, option):
    with pytest.raises(InputError, match=r"no column 'brnad'\. Available columns: 'brand', 'text'"):
        read_records(write_file(f"brand,text\nAcme,{ROOM_TEXT}\n"), **option)


@pytest.mark.parametrize(
    "option", [{"columns": {"txet": "a"}}, {"date_order": "ymd"}, {"rating_scale": 0}, {"keep": ("a", "a")}]
)
def test_read_options_rejects_invalid_values(option):
    with pytest.raises(InputError):
        ReadOptions(**option)


def test_resolve_roles_requires_option_for_ambiguous_entity_column(read_records, write_file):
    names = zip(["Ritz", "Savoy"] * 2, ["Acme", "Acme", "Zenith", "Zenith"], TEXTS, strict=True)
    path = write_file("c1,c2,text\n" + "".join(",".join(row) + "\n" for row in names))
    with pytest.raises(InputError, match=r"--column entity=NAME.*Candidates: 'c1', 'c2'"):
        read_records(path)
    assert read_records(path, fields="entity", columns={"entity": "c1"}) == ["Ritz", "Savoy"] * 2


def test_resolve_roles_finds_entity_column_in_sorted_file(read_records, write_file):
    rows = "".join(
        f"{name},Room {index} was {'very ' * 40}clean.\n"
        for name in ("Ritz", "Savoy")
        for index in range(1500)
    )
    assert set(read_records(write_file(f"c1,text\n{rows}"), fields="entity")) == {"Ritz", "Savoy"}


def test_resolve_roles_keeps_stock_titles_as_titles(read_records, write_file):
    rows = "".join(
        f"{title},{text}\n" for title, text in zip(["Five Stars", "Wonderful"] * 2, TEXTS, strict=True)
    )
    assert (
        read_records(write_file(f"title,text\n{rows}"), fields="entity title")
        == [("", ""), ("", "Wonderful")] * 2
    )


def test_resolve_roles_ignores_truncated_preview_of_text(read_records, write_file):
    path = write_file(f"text,full_text\nThe room was…,{ROOM_TEXT}\nThe bed... More,{BED_TEXT}\n")
    assert read_records(path, fields="title text") == [("", ROOM_TEXT), ("", BED_TEXT)]


def test_resolve_roles_reads_terse_reviews_in_description_column(read_records, write_file):
    path = write_file("stars,date,description\n5,2024-01-02,Nice product\n1,2024-01-03,Broke\n")
    assert read_records(path, fields="text") == ["Nice product", "Broke"]


def test_resolve_roles_requires_option_for_notes_column(read_records, write_file):
    with pytest.raises(InputError, match="Candidates: 'notes'"):
        read_records(write_file(f"order,date,notes\n7,2024-01-02,{ROOM_TEXT}\n8,2024-01-03,{BED_TEXT}\n"))


def test_plan_input_skips_yelp_tips_unless_text_is_selected(read_records, write_file):
    path = write_file("user_id,business_id,text,date,compliment_count\nu1,b1,Try the soup,2024-01-02,0\n")
    with pytest.raises(InputError, match=r"Yelp tips \(--column text=text"):
        read_records(path)
    assert read_records(path, fields="text", columns={"text": "text"}) == ["Try the soup"]
