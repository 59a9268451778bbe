import textwrap

import pytest

from opinionflow.errors import InputError
from opinionflow.sources.formats.text_files import create_text_file_reader, infer_txt_units

REVIEWS = [f"Room {number} was clean, and the staff were kind." for number in range(60)]


@pytest.mark.parametrize(
    "text",
    [
        "Review\nThe room was good.",
        "Pros: the view\nCons: the bed",
        textwrap.fill(" ".join(REVIEWS), 72),
        "[Edited] Good room.",
        "<b>Good</b> room.",
    ],
)
def test_text_file_reader_yields_one_review(read_records, write_file, text):
    assert read_records(write_file(text, "007.txt"), fields="review_id entity text") == [("007", "", text)]


def test_text_file_reader_uses_directory_as_entity(read_records, write_file, tmp_path):
    write_file("Good room.", "inn/1.txt")
    write_file("Bad room.", "inn two/1.txt")
    assert sorted(read_records(tmp_path, fields="entity review_id")) == [("inn", "1"), ("inn two", "1")]


def test_text_file_reader_rejects_oversized_file(read_records, write_file):
    assert read_records(write_file("Good room.\n" * 30_000, "a.txt"), fields="reason", txt_unit="file") == [
        "too_long"
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Good room, good bed.\nGood view, good price.",
        "Nice hotel, great location, staff\nWe liked it, a lot, really",
        "A find\nWe read its &quot;glowing&quot; reviews.\nClean &amp; quiet &amp; cheap.",
        "\n\n".join(REVIEWS[:12]),
        "\n".join(f"- {review}" for review in REVIEWS),
        "The room was clean and the staff were kind\nThe breakfast was cold and the coffee weak\nGood.",
    ],
)
def test_infer_txt_units_requires_option_for_few_lines(read_records, write_file, text):
    path = write_file(text, "a.txt")
    with pytest.raises(InputError, match=r"a\.txt.*--txt-unit line"):
        read_records(path)
    assert read_records(path, fields="text", txt_unit="file") == [text]
    assert read_records(path, fields="text", txt_unit="line") == list(filter(None, text.split("\n")))


@pytest.mark.parametrize("reviews", [REVIEWS[:12], [review.lower().rstrip(".") for review in REVIEWS[:12]]])
def test_infer_txt_units_reads_many_lines_as_reviews(read_records, write_file, reviews):
    assert read_records(write_file("\n".join(reviews), "a.txt"), fields="row text") == [
        *enumerate(reviews, 1)
    ]


def test_infer_txt_units_keeps_paragraphs_in_directory_of_reviews(read_records, write_file, tmp_path):
    texts = ["\n".join(REVIEWS[:line_count]) for line_count in (1, 2, 1, 15, 3, 1)]
    for index, text in enumerate([*texts, "\n".join(REVIEWS)]):
        write_file(text, f"{index}.txt")
    assert read_records(tmp_path, fields="text") == texts + REVIEWS


@pytest.mark.parametrize(
    ("name", "separator", "line_count"),
    [("{}.txt", "\n", 6), ("{}_8.txt", "\n\n", 12), ("review-{}.txt", "\n", 30)],
)
def test_infer_txt_units_reads_numbered_files_as_reviews(
    read_records, write_file, tmp_path, name, separator, line_count
):
    text = separator.join(REVIEWS[:line_count])
    for index in range(3):
        write_file(text, name.format(index))
    assert read_records(tmp_path, fields="text") == [text] * 3


@pytest.mark.parametrize(("name", "line_count"), [("2024010{}.txt", 6), ("10{}.txt", 20)])
def test_infer_txt_units_requires_option_for_possible_dates_or_product_ids(
    read_records, write_file, tmp_path, name, line_count
):
    for index in range(1, 4):
        write_file("\n".join(REVIEWS[:line_count]), name.format(index))
    with pytest.raises(InputError, match="--txt-unit"):
        read_records(tmp_path)


def test_infer_txt_units_requires_option_for_list_appended_to_collection():
    reader = create_text_file_reader(REVIEWS[:12], "utf-8", "march")
    with pytest.raises(InputError, match="--txt-unit"):
        infer_txt_units([("march.txt", reader)], extends_collection=True)
