"""Tests of how appends match records: renames, id collisions, reviews without ids, reverts and erasure."""

import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pytest

import opinionflow
from opinionflow.errors import InputError
from opinionflow.records.hashing import hash_columns
from opinionflow.results.state import read_state, write_state
from opinionflow.results.store import ResultStore
from tests.append_scenarios import LONG_TEXT, ReviewRow, read_sorted_rows, write_rows
from tests.identity_jobs import find_files_containing, use_identity_executor
from tests.record_factories import extract_stub_triplets

CASES = Path(__file__).parent / "append-cases"


@pytest.fixture(autouse=True)
def empty_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    use_identity_executor(monkeypatch)


def append(*paths, **options):
    return opinionflow.run(paths, "out", append=True, **options).changes


def append_rows(name, *rows, **options):
    return append(write_rows(Path(name), rows), **options)


def copy_file(path, name="copy.csv"):
    return shutil.copy(path, name)


def read_ids():
    return [review_id for (review_id,) in read_sorted_rows("reviews", "review_id")]


def remove_text_tombstones(entity, review_id):
    """Reduce the `forgotten` table to the one row that release 0.1.0 stores for a review."""
    store, paths = (
        ResultStore(str(Path("out").resolve())),
        opinionflow.open("out").manifest["memory"]["forgotten"],
    )
    tombstones = read_state(store, "forgotten", paths)
    key_hash = hash_columns(entity, pa.array([review_id]))
    path = write_state(store, "forgotten", tombstones.filter(pc.is_in(tombstones["review"], key_hash)))
    manifest_path = Path("out/manifest.json")
    manifest_path.write_text(manifest_path.read_text().replace(paths[0], path))


@pytest.mark.parametrize("is_released_tombstone", [False, True])
@pytest.mark.parametrize(
    ("name", "entity"), [("n2", "The Ritz"), ("n2-hotel_nm", "Ritz"), ("n2-review_key", "Ritz")]
)
def test_forgotten_review_stays_erased_after_rename(name, entity, is_released_tombstone):
    append(CASES / "forget-renamed-entity/n1.csv")
    opinionflow.forget("out", "R-2")
    if is_released_tombstone:
        remove_text_tombstones("Ritz", "R-2")
    changes = append(CASES / f"forget-renamed-entity/{name}.csv")
    assert (changes["known"], changes["forgotten"]) == (2, 1)
    assert read_sorted_rows("reviews", "entity", "review_id") == [(entity, "R-1"), (entity, "R-3")]
    assert opinionflow.forget("out", "R-2", entity=entity).changes["erased"] == 0
    assert find_files_containing("Zebulon") == []


def test_forgotten_review_stays_erased_without_its_id_column():
    rows = [ReviewRow("a", text="A bad bed"), ReviewRow("b", text=LONG_TEXT), ReviewRow("c", text="Good")]
    append_rows("1.csv", *rows)
    opinionflow.forget("out", ["a", "b"])
    rows_without_ids = [row._replace(review_id="") for row in rows]
    changes = append_rows("2.csv", *rows_without_ids)
    assert (changes["known"], changes["forgotten"]) == (1, 2)
    remove_text_tombstones("Inn", "a")
    with pytest.raises(InputError, match=r"2.csv repeats 1 stored reviews without their ids"):
        append("2.csv")


def test_forgotten_review_stays_erased_when_ids_become_floats():
    append(CASES / "float-id/n1.csv")
    opinionflow.forget("out", "9002.0")
    append(CASES / "float-id/n2.csv")
    assert read_sorted_rows("reviews", "text") == [("Great bed",), ("Nice pool",)]


@pytest.mark.parametrize("names", [["n1", "n2"], ["n1"]])
def test_forget_erases_and_blocks_malformed_row(names):
    for name in names:
        append(CASES / f"forget-malformed/{name}.csv")
    assert opinionflow.forget("out", "R-2").changes["erased"] == 1
    assert find_files_containing("Zebulon") == []
    Path("edited.csv").write_text((CASES / "forget-malformed/n1.csv").read_text().replace(",1,I", ",2,Hi, I"))
    assert append("edited.csv", copy_file(CASES / "forget-malformed/n2.csv"))["forgotten"] == 2
    assert (read_ids(), find_files_containing("Zebulon")) == (["R-1", "R-3"], [])


def test_forget_erases_fragments_but_not_rows_with_the_id_as_rating():
    lines = ["review_id,hotel,rating,text", *(f"{number},Inn,5,Good" for number in range(10, 20))]
    lines += ['2,Inn,1,"A bad room\nsays Zebulon Quackenbush of Ohio"', "says Zebulon Quackenbush of Ohio"]
    Path("1.csv").write_text("\n".join([*lines, "7,Inn,2,Dirty, and loud"]))
    append("1.csv")
    opinionflow.forget("out", "2")
    assert read_sorted_rows("rejects", "text") == [("7,Inn,2,Dirty, and loud",)]


def test_forgotten_malformed_row_stays_erased_when_corrected():
    content = "review_id,hotel,text\n1,Inn,Good\n3,Inn,Bad\n2,Inn,Zebulon was here, twice\n"
    Path("1.csv").write_text(content)
    append("1.csv")
    opinionflow.forget("out", "2")
    Path("1.csv").write_text(content.replace("here,", "here"))
    assert (append("1.csv")["forgotten"], find_files_containing("Zebulon")) == (1, [])


def test_forgotten_id_does_not_block_another_entity():
    append_rows("1.csv", ReviewRow("R-1", text="A bad bed"), ReviewRow("R-2", text="Good"))
    opinionflow.forget("out", "R-1")
    assert append_rows("2.csv", ReviewRow("R-1", "Ritz", text="A good room"))["new"] == 1


def test_next_command_finishes_forget_killed_after_commit(monkeypatch):
    append(CASES / "forget-renamed-entity/n1.csv")
    with monkeypatch.context() as patch:
        patch.setattr("opinionflow.results.transaction.delete_unreferenced_files", lambda *_: None)
        opinionflow.forget("out", "R-2")
    assert find_files_containing("Zebulon")
    with pytest.raises(InputError):
        append("missing.csv")
    assert find_files_containing("Zebulon") == []


@pytest.mark.parametrize("has_ids", [True, False])
def test_renamed_entity_takes_its_stored_reviews(has_ids):
    texts = ["Good", *(f"{LONG_TEXT} {number}" for number in range(4))]
    rows = [ReviewRow(str(index) * has_ids, text=text) for index, text in enumerate(texts)]
    append_rows("1.csv", *rows, ReviewRow(entity="Ritz", text="Good"), group="entity")
    changes = append_rows("2.csv", *(row._replace(entity="New Inn") for row in rows[:4]))
    assert (changes["renamed"], changes["known"]) == ({"Inn": "New Inn"}, 4)
    assert append(copy_file("1.csv"))["committed"] is False
    assert read_sorted_rows("reviews", "entity", "group") == [("New Inn", "New Inn")] * 5 + [("Ritz", "Ritz")]
    assert (
        opinionflow.forget(
            "out", read_sorted_rows("reviews", "entity", "review_id")[0][1], entity="Inn"
        ).changes["erased"]
        == 1
    )


def test_rename_is_detected_after_new_name_is_stored():
    rows = [ReviewRow(text=f"{LONG_TEXT} {number}") for number in range(3)]
    append_rows("1.csv", *rows[:2])
    append_rows("2.csv", rows[2]._replace(entity="New Inn"))
    append_rows("3.csv", *(row._replace(entity="New Inn") for row in rows))
    assert read_sorted_rows("reviews", "entity") == [("New Inn",)] * 3


def test_edit_in_the_file_that_renames_its_entity_replaces_review():
    append_rows("1.csv", ReviewRow("R-1", text="Good"), ReviewRow("R-2", text="A bad bed"))
    append_rows("2.csv", ReviewRow("R-1", "Ritz", text="Good"), ReviewRow("R-2", "Ritz", text="A good bed"))
    assert read_sorted_rows("reviews", "entity", "text") == [("Ritz", "A good bed"), ("Ritz", "Good")]


def test_one_shared_review_does_not_rename_entity():
    rows = [ReviewRow(f"R-{number}", text=f"{LONG_TEXT} {number}") for number in range(4)]
    append_rows("1.csv", *rows)
    changes = append_rows("2.csv", rows[0]._replace(entity="Ritz"), ReviewRow("R-9", "Ritz", text="Good"))
    assert (changes["new"], changes["known"], "renamed" in changes) == (1, 1, False)


def test_stored_reviews_without_entity_take_later_entities():
    rows = [ReviewRow(f"R-{number}", entity, text="Good") for number, entity in enumerate("aab")]
    append_rows("1.csv", *(row._replace(entity="") for row in rows))
    append_rows("2.csv", *rows)
    assert read_sorted_rows("reviews", "entity") == [("a",), ("a",), ("b",)]


@pytest.mark.parametrize(
    ("first", "second", "review_count"),
    [
        ("two-sources/booking.csv", "two-sources/survey.csv", 6),
        ("same-day-ids/a.csv", "same-day-ids/b.csv", 4),
    ],
)
def test_colliding_ids_are_refused_until_prefixed(first, second, review_count):
    with pytest.raises(InputError, match="--id-prefix"):
        append(CASES / first, CASES / second)
    append(CASES / first, columns={"review_id": "review_id"})
    manifest = opinionflow.open("out").manifest
    with pytest.raises(InputError, match=rf"2 of the . review ids in .*{second}"):
        append(CASES / second)
    assert opinionflow.open("out").manifest == manifest
    append(CASES / second, id_prefix="b:")
    assert (len(read_ids()), read_ids()[1:3]) == (review_count, ["2", "b:1"])


def test_restarted_ids_of_real_reviews_are_refused(shared_data):
    append(shared_data / "append-cases/realistic-restart/n1.csv")
    with pytest.raises(InputError, match="of the 40 review ids"):
        append(shared_data / "append-cases/realistic-restart/n2.csv")


def test_replies_replace_no_review_unless_edits_are_accepted():
    append(CASES / "replies/reviews.csv")
    reply = ReviewRow("a1f3c9", "Ritz", "2024-03-05", rating="", text="Our wonderful team is glad to help.")
    with pytest.raises(InputError, match=r"replies.* `--accept-edits`"):
        append_rows("2.csv", reply)
    assert append("2.csv", accept_edits=True)["updated"] == 1


@pytest.mark.parametrize(("case", "review_count"), [("short-no-id", 7), ("two-stores-same-day", 4)])
def test_short_reviews_without_ids_each_count_once(case, review_count):
    paths = sorted((CASES / case).iterdir())
    for path in paths:
        append(path)
    assert append(*(copy_file(path, f"copy-{path.name}") for path in paths))["committed"] is False
    ids = read_ids()
    opinionflow.run(paths, "out", overwrite=True)
    assert (len(ids), ids) == (review_count, read_ids())


def test_rolling_export_adds_only_its_new_short_reviews():
    rows = [ReviewRow(date=f"2024-03-{day}", text="Good") for day in (13, 14, 14, 15, 15, 16)]
    append_rows("1.csv", *rows[:4])
    changes = append_rows("2.csv", *rows[1:])
    assert (changes["known"], changes["new"]) == (3, 2)


def test_autoincrement_id_supports_edits_and_forget():
    append(CASES / "autoincrement-id/n1.csv")
    changes = append(CASES / "autoincrement-id/n2.csv")
    assert (changes["new"], changes["updated"]) == (1, 1)
    opinionflow.forget("out", "2")
    assert (read_ids(), find_files_containing("Zebulon")) == (["1", "3", "4"], [])


def test_stored_reviews_take_ids_from_later_file():
    rows = [ReviewRow("a", text="Good"), ReviewRow("b", text="Good"), ReviewRow("c", text=LONG_TEXT)]
    append_rows("1.csv", *(row._replace(review_id="") for row in rows))
    assert append_rows("2.csv", *rows)["known"] == 3
    assert read_ids() == ["a", "b", "c"]


def test_id_column_option_gives_stored_reviews_their_ids():
    Path("1.csv").write_text("ticket,text\nx,A good room\ny,A bad bed\n")
    append("1.csv")
    append("1.csv", columns={"review_id": "ticket"})
    assert read_ids() == ["x", "y"]


def test_rating_reverted_on_one_date_is_applied_but_old_file_is_not():
    for number, rating in enumerate("414", 1):
        append_rows(f"{number}.csv", ReviewRow("a", rating=rating, text="A good room"))
        assert read_sorted_rows("reviews", "rating") == [(float(rating),)]
    assert append("2.csv", copy_file("2.csv"))["committed"] is False
    append_rows("export.csv", ReviewRow("a", rating="1", text="A good room"), ReviewRow("b", text="Good"))
    assert read_sorted_rows("reviews", "review_id", "rating") == [("a", 1), ("b", 4)]


def test_rating_reverted_in_overwritten_file_is_applied():
    for rating in "414":
        append_rows("export.csv", ReviewRow("a", rating=rating, text="A good room"))
    assert read_sorted_rows("reviews", "rating") == [(4,)]


def test_failed_record_is_retried_by_next_append(monkeypatch):
    append_rows("1.csv", ReviewRow("a", text="It went boom."), ReviewRow("b", text="A good room"))
    assert (append("1.csv")["committed"], read_ids()) == (False, ["b"])
    use_identity_executor(monkeypatch, extractor=lambda texts: extract_stub_triplets(["Fine"] * len(texts)))
    assert (append("1.csv")["committed"], read_ids()) == (True, ["a", "b"])
    assert read_sorted_rows("rejects", "reason") == []


@pytest.mark.parametrize("id_format", ["{:06}", "#{}", "{:,}"])
def test_append_stops_if_id_format_changes(id_format):
    rows = [ReviewRow("9001", text="A good bed."), ReviewRow("9002", text="A bad room.")]
    append_rows("a.csv", *rows)
    rows = [row._replace(review_id=id_format.format(int(row.review_id))) for row in rows]
    with pytest.raises(InputError, match=r"another format.*--column review_id="):
        append_rows("b.csv", *rows)
    append_rows("b.csv", *rows, columns={"review_id": ""})
    assert read_ids() == ["9001", "9002"]


def test_append_stops_if_one_id_of_another_source_collides():
    append_rows("a.csv", ReviewRow("35", text="A good bed."))
    rows = "".join(f"{5 * number},Inn,The parking was bad in week {number}.\n" for number in range(1, 20))
    Path("b.csv").write_text(f"id,hotel,body\n{rows}")
    with pytest.raises(InputError, match="--id-prefix"):
        append("b.csv")


def test_forgotten_review_without_id_stays_erased_if_export_adds_title():
    append_rows("a.csv", ReviewRow(text=LONG_TEXT))
    opinionflow.forget("out", read_ids())
    Path("b.csv").write_text(f"title,body\nOur trip,{LONG_TEXT}\nFine,A good bed.\n")
    assert append("b.csv")["forgotten"] == 1
    assert not find_files_containing("zanzibar")
