"""Inference for a file that is appended to a result, and for several files of one run."""

from datetime import date

import msgspec
import pytest

from opinionflow.errors import InputError
from opinionflow.sources.inference.history import SchemaHistory, compute_header_digest
from opinionflow.sources.options import ReadOptions
from opinionflow.sources.planner import PreviousInputs, plan_input
from opinionflow.sources.reader import read_work_unit

HEADER = "review_id,hotel,date,rating,text"
FIRST_FILE = f"{HEADER}\nR-1,Ritz,2024-03-15,5,The view was stunning.\n"


class AppendSequence:
    """Plans one file at a time, and keeps the history and the `--column` options as a result does."""

    def __init__(self, write_file):
        self.write_file = write_file
        self.previous = PreviousInputs()

    def read(self, content, field, columns=None, name="reviews.csv", **options):
        options = ReadOptions(columns=self.previous.options.columns | (columns or {}), **options)
        plan = plan_input([str(self.write_file(content, name))], options, 1, self.previous)
        history = msgspec.convert(msgspec.to_builtins(plan.schema_history), SchemaHistory)
        self.previous = PreviousInputs(schema_history=history, options=options)
        return [
            value
            for unit in plan.units
            for table in read_work_unit(unit)
            for value in table[field].to_pylist()
        ]


@pytest.fixture
def appends(write_file):
    return AppendSequence(write_file)


def build_ratings_file(ratings):
    return f"{HEADER}\n" + "".join(
        f"R-{index},Ritz,2024-03-01,{rating},Nice pool\n" for index, rating in enumerate(ratings)
    )


@pytest.mark.parametrize(
    ("header", "role", "replacement"),
    [
        ("review_id,hotel,date,rating,review_txt", "text", "review_txt"),
        ("review_id,hotel,date,rating,said", "text", "said"),
        ("review_id,hotel,written,rating,text", "date", "written"),
        ("review_id,hotel,date,mark,text", "rating", "mark"),
        ("review_id,site,date,rating,text", "entity", "site"),
        ("code,hotel,date,rating,text", "review_id", "code"),
    ],
)
def test_append_stops_if_column_vanishes_and_accepts_suggested_option(appends, header, role, replacement):
    appends.read(FIRST_FILE, role)
    content = f"{header}\nR-2,Ritz,2024-03-18,1,Keeps crashing\n"
    with pytest.raises(InputError, match=rf"is missing.*--column {role}=NAME \(among '{replacement}'\)"):
        appends.read(content, role)
    expected = {
        "text": "Keeps crashing",
        "date": date(2024, 3, 18),
        "rating": 1,
        "entity": "Ritz",
        "review_id": "R-2",
    }
    assert appends.read(content, role, columns={role: replacement}) == [expected[role]]


def test_append_accepts_column_renamed_to_alias(appends):
    appends.read(FIRST_FILE, "entity")
    assert appends.read(FIRST_FILE.replace("hotel", "hotel_nm").replace("_id", "_key"), "entity") == ["Ritz"]


def test_append_disables_role_only_for_source_that_lost_it(appends):
    appends.read(FIRST_FILE, "date")
    content = "review_id,hotel,rating,text\nR-2,Ritz,4,Nice pool\n"
    with pytest.raises(InputError, match="specify --column date= to continue"):
        appends.read(content, "date")
    assert appends.read(content, "date", columns={"date": ""}) == [None]
    assert appends.read(FIRST_FILE, "date") == [date(2024, 3, 15)]


def test_append_keeps_disabled_role_after_further_options(appends):
    appends.read(FIRST_FILE, "review_id")
    assert appends.read(FIRST_FILE, "review_id", columns={"review_id": ""}) == [None]
    appends.read("said\nThe bed was soft.\n", "text", columns={"text": "said"})
    appends.read("said\nThe bed was hard.\n", "text")
    assert appends.read(FIRST_FILE, "review_id") == [None]


def test_append_stops_if_group_column_vanishes(appends):
    appends.read(f"{HEADER},kind\nR-1,Ritz,2024-03-15,5,Great bed,city\n", "group", group="kind")
    with pytest.raises(InputError, match=r"'kind' \(--group\)"):
        appends.read(FIRST_FILE, "group", group="kind")


def test_append_accepts_json_without_optional_field(appends):
    appends.read('{"title": "Nice", "text": "Great bed", "rating": 4}\n', "title", name="a.jsonl")
    assert appends.read('{"text": "Nice pool", "rating": 4}\n', "title", name="b.jsonl") == [""]


@pytest.mark.parametrize(
    "content",
    [
        "hotel,rating\nRitz,4.4\n",
        "review_id,hotel,date,reply\nR-1,Ritz,2024-03-16,Noted with thanks\n",
        "review_id,hotel,date,comment\nR-1,Ritz,2024-03-16,Thank you. Our wonderful team is glad to help.\n"
        "R-2,Ritz,2024-03-16,We are sorry. Our friendly manager will call.\n",
        f"{HEADER}\nR-1,Ritz,2024-03-16,5,Thank you for your kind review!\n",
    ],
)
def test_append_skips_entities_and_replies(appends, content):
    appends.read(FIRST_FILE, "text")
    assert appends.read(content, "text") == []


@pytest.mark.parametrize(
    ("first", "second", "scale"),
    [
        ([1, 2, 3, 4, 5] * 6, [10, *[5] * 9], 5),
        ([4, 5], [5, 10], 5),
        ([8, 9, 6], [2, 4], 10),
        ([8, 9, 6], [9, 95, 85, 8, 7, 6, 9, 9, 10, 7], 10),
        ([4, 5], [5, 8, 9, 7], 10),
    ],
)
def test_append_changes_rating_scale_only_on_several_values(appends, first, second, scale):
    appends.read(build_ratings_file(first), "rating")
    assert set(appends.read(build_ratings_file(second), "rating_scale")) - {None} == {scale}


def test_append_ignores_date_order_of_other_source(appends):
    appends.read(f"{HEADER}\nR-1,Ritz,03/25/2024,5,Great bed\n", "date")
    content = "Review ID,Property,Review date,Score,Comment\nB-9,Savoy,02/04/2024,4,Nice pool\n"
    with pytest.raises(InputError, match="--date-order"):
        appends.read(content, "date")
    assert appends.read(content, "date", date_order="dmy") == [date(2024, 4, 2)]
    assert appends.read(content, "date") == [date(2024, 4, 2)]
    assert appends.read(f"{HEADER}\nR-2,Ritz,04/02/2024,5,Great bed\n", "date") == [date(2024, 4, 2)]


def test_append_keeps_date_order_despite_one_contrary_date(appends):
    appends.read("date,text\n25/03/2024,a\n", "date")
    dates = appends.read("date,text\n01/04/2024,a\n02/04/2024,b\n04/13/2024,c\n", "date")
    assert dates == [date(2024, 4, 1), date(2024, 4, 2), None]


def test_append_keeps_inferred_roles_if_header_gains_column(appends):
    appends.read("c1,rating,text\nRitz,4,a\nRitz,4,b\nSavoy,5,c\nSavoy,3,d\n", "entity")
    assert appends.read("c1,rating,text,votes\nRitz,4,e,0\n", "entity") == ["Ritz"]


def test_append_reads_history_of_first_release(appends):
    names, options = ["id", "said", "date", "score"], ReadOptions(columns={"text": "said"})
    choices = {
        "columns": [{"text": "said", "date": "date", "rating": "score"}],
        "date_order": ["mdy"],
        "rating_scale": [10],
    }
    history = msgspec.convert(
        {"headers": {compute_header_digest(names, options.columns): choices}}, SchemaHistory
    )
    appends.previous = PreviousInputs(schema_history=history, options=options)
    content = "id,said,date,score\n1,Nice pool,01/02/2024,3\n"
    values = [appends.read(content, field) for field in ("review_id", "date", "rating_scale")]
    assert values == [["1"], [date(2024, 1, 2)], [10]]


def test_plan_input_gives_small_file_choices_of_large_file_with_same_header(read_records, write_file):
    rows = "".join(
        f"{name},{8 + index % 2},Room {index}\n" for index, name in enumerate(["Ritz", "Savoy"] * 3)
    )
    small_path = write_file("name,rating,text\nRitz,3,Cold room\n", "a.csv")
    records = read_records(
        small_path, write_file(f"name,rating,text\n{rows}", "b.csv"), fields="entity rating_scale"
    )
    assert records[0] == ("Ritz", 10)


def test_read_records_gives_trustpilot_review_same_entity_in_every_file(read_records, write_file):
    header = "Review Id,Review Content,Domain URL,Location Name\n"
    rows = ["t1,a,example.com,Leeds\n", "t2,b,example.com,\n", "t3,c,example.com,\n", "t4,d,example.com,\n"]
    entities = [
        read_records(write_file(header + "".join(part)), fields="entity")
        for part in (rows, rows[:2], rows[1:])
    ]
    assert entities == [["Leeds", *["example.com"] * 3], ["Leeds", "example.com"], ["example.com"] * 3]


@pytest.mark.parametrize(
    ("header", "mapping", "role"),
    [
        ("hotel,review,long_review", {"entity": "hotel", "text": "review"}, "text"),
        ("res_name,title,text", {"title": "title", "text": "text"}, "entity"),
    ],
)
def test_append_stops_if_first_release_read_wrong_column(appends, header, mapping, role):
    stored = {"headers": {compute_header_digest(header.split(",")): {"columns": [mapping]}}}
    appends.previous = PreviousInputs(schema_history=msgspec.convert(stored, SchemaHistory))
    content = f"{header}\nCopper Cafe,Nice,The soup was hot and the waiter was very kind to us.\n"
    with pytest.raises(InputError, match=f"--overwrite.*--column {role}={mapping.get(role, '')}$"):
        appends.read(content, role)
    assert appends.read(content, role, columns={role: mapping.get(role, "")}) == [
        "Nice" if role == "text" else ""
    ]


def test_append_stops_if_larger_file_shows_entity_column(appends):
    assert appends.read("c1,text\nCasa Verde,Nice soup\n", "entity") == [""]
    rows = "".join(
        f"{name},Table {index} was nice\n" for index, name in enumerate(["Casa Verde", "Mill"] * 4)
    )
    with pytest.raises(InputError, match="no entity column, but the entity is in 'c1'"):
        appends.read(f"c1,text\n{rows}", "entity")


@pytest.mark.parametrize(("role", "value"), [("title", "Lovely"), ("date", "2024-03-01")])
def test_append_stops_if_added_column_changes_generated_ids(appends, role, value):
    appends.read("hotel,rating,text\nRitz,5,Nice pool\n", "text")
    content = f"hotel,rating,text,{role}\nRitz,5,Nice pool,{value}\n"
    with pytest.raises(InputError, match=f"would count twice.*--column {role}="):
        appends.read(content, role)
    assert not any(appends.read(content, role, columns={role: ""}))
