import csv
import runpy

import pytest

from opinionflow.errors import InputError
from opinionflow.sources.formats import csv_recovery
from opinionflow.sources.formats.delimited import detect_dialect
from opinionflow.sources.options import ReadOptions

HEADER = "hotel,rating,text\n"


@pytest.mark.parametrize(
    "content",
    [
        "sep=;\nhotel;text\nInn;Good, quiet room.\n",
        "sep=~\nhotel~text\nInn~Good, quiet room.\n",
        'Guest reviews,,\nHotel:,Inn,\n,,\n,hotel,text\n,Inn,"Good, quiet room."\n,,\n',
        'hotel, text\n\nInn, "Good, quiet room."\n   \n',
        'hotel,text,\nInn,"Good, quiet room."\n',
        'hotel,text\nInn,"Good, quiet room.",\n',
        '\ufeffhotel,text\n\ufeffhotel,text\nInn,"Good, quiet room."',
    ],
)
def test_delimited_reader_handles_export_variants(read_records, write_file, content):
    assert read_records(write_file(content), fields="entity text") == [("Inn", "Good, quiet room.")]


def test_delimited_reader_preserves_commas_in_single_column(read_records, write_file):
    path = write_file('Review\nGood, quiet; cheap\n"Two\nlines"\n"Luxury" it is not\n')
    assert read_records(path, fields="text") == ["Good, quiet; cheap", "Two\nlines", '"Luxury" it is not']


def test_find_header_ignores_known_name_in_data_row(read_records, write_file):
    with pytest.raises(InputError, match="Candidates: 'said'"):
        read_records(
            write_file("kind,said\nComplaint,It was bad.\nReview,It was good.\nPraise,It was great.\n")
        )


def test_delimited_reader_rejects_ragged_row_with_line_number(read_records, write_file):
    records = read_records(
        write_file('text,title\n"Two\nlines",a\nGood, quiet,\nShort\nFine,b\n'), fields="row text detail"
    )
    assert records == [
        (2, "Two\nlines", None),
        (4, "Good, quiet,", "3 fields where the header has 2"),
        (5, "Short", "1 field where the header has 2"),
        (6, "Fine", None),
    ]


@pytest.mark.parametrize(
    ("last_field", "text"),
    [("Plain", "Plain"), ('"Quoted, too"', "Quoted, too"), ('The TV is 32"', 'The TV is 32"')],
)
def test_csv_recovery_rejects_only_row_with_unclosed_quote(read_records, write_file, last_field, text):
    records = read_records(write_file(f'{HEADER}A,1,"Never closed, alas\nB,2,Fine\nC,3,{last_field}\n'))
    assert (records[0]["row"], records[0]["detail"]) == (2, "a quote that is never closed")
    assert [(row["text"], row["reason"]) for row in records[1:]] == [("Fine", None), (text, None)]


def test_csv_recovery_rejects_row_truncated_inside_quotes(read_records, write_file):
    assert read_records(write_file(f'{HEADER}A,1,Fine\nB,2,"Good, but'), fields="row reason") == [
        (2, None),
        (3, "malformed"),
    ]


@pytest.mark.parametrize(
    ("raw_field", "text"),
    [
        ('A 32" screen', 'A 32" screen'),
        ('"Luxury" it is not', '"Luxury" it is not'),
        ('"A "deluxe" room"', 'A "deluxe" room'),
        ('"A \\"deluxe\\", tiny\nroom"', 'A "deluxe", tiny\nroom'),
    ],
)
def test_csv_recovery_parses_unescaped_quotes(read_records, write_file, raw_field, text):
    assert read_records(write_file(f"{HEADER}A,1,{raw_field}\nB,2,Fine\n"), fields="text") == [text, "Fine"]


def test_csv_recovery_limits_reparsed_lines(read_records, write_file, monkeypatch):
    monkeypatch.setattr(csv_recovery, "_MAX_REPARSED_LINES", 5000)
    with pytest.raises(InputError, match="too many unclosed quotes"):
        read_records(write_file(HEADER + 'a","b\n' * 1000))


@pytest.mark.parametrize(
    "text",
    [
        "Good.\n10 floors, 2 lifts, 1 bar",
        "Good, 2, 3\nThe bad, 4, the ugly",
        "Good.\n1, the bed, 2, the view",
    ],
)
@pytest.mark.parametrize(
    ("header", "row"), [(HEADER, 'A,1,"{}"'), ("rating,text\n", '1,"{}"'), ("text,rating\n", '"{}",1')]
)
def test_csv_recovery_preserves_multiline_prose_with_numbers(read_records, write_file, header, row, text):
    assert read_records(write_file(header + row.format(text)), fields="text") == [text]


def test_create_readers_rejects_oversized_header(read_records, write_file):
    with pytest.raises(InputError, match="over 65,536 characters, the limit for a header"):
        read_records(write_file("a" * 70_000))


def test_csv_recovery_import_leaves_field_size_limit_unchanged():
    original_limit = csv.field_size_limit(1000)
    try:
        runpy.run_path(csv_recovery.__file__)
        assert csv.field_size_limit() == 1000
    finally:
        csv.field_size_limit(original_limit)


def test_delimited_reader_reads_field_over_process_limit(read_records, write_file):
    original_limit = csv.field_size_limit(1000)
    try:
        assert read_records(write_file(f"{HEADER}A,1,{'a' * 2000}\n"), fields="text") == ["a" * 2000]
    finally:
        csv.field_size_limit(original_limit)


@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("hotel,text", "{hotel},{text}"),
        ("text,hotel", "{text},{hotel}"),
        ("hotel;text;city", "{hotel};{text};New York"),
        ("hotel,rating,text", "{hotel},4,{text}"),
        ("hotel,title,text", "{hotel},Our Stay,{text}"),
        ("hotel,title,text", "{hotel},We came back!,{text}"),
    ],
)
@pytest.mark.parametrize(
    "hotels", [("Harbour Inn", "Hôtel du Parc", "The Grand"), ("Inn", "Lodge"), ("old inn", "new inn", "hut")]
)
def test_csv_recovery_separates_rows_between_stray_quotes(read_records, write_file, header, template, hotels):
    texts = ['"Never closed', *["The bed was fine."] * (len(hotels) - 2), 'The TV is 32"']
    rows = [template.format(hotel=hotel, text=text) for hotel, text in zip(hotels, texts, strict=True)]
    first, *others = read_records(write_file("\n".join([header, *rows])), fields="entity text reason")
    assert first[2] == "malformed"
    assert others == [(hotel, text, None) for hotel, text in zip(hotels[1:], texts[1:], strict=True)]


@pytest.mark.parametrize(
    "text",
    ["Clean,quiet room\nNice,friendly staff", "Good bed, thanks.\nJohn Smith, London", "Good.\nBad,Ugly"],
)
def test_csv_recovery_preserves_multiline_prose_with_commas(read_records, write_file, text):
    assert read_records(write_file(f'text,hotel\n"{text}",Inn\n'), fields="text") == [text]


def test_delimited_reader_reads_quotes_in_unquoted_tsv_as_text(read_records, write_file):
    rows = [
        ('"Best ever', "Sharp picture."),
        ("Fine", 'It is 32"'),
        ('"Huge', 'It is 65"'),
        ('"Smart" it is not', 'The \\\\"remote\\\\" broke.'),
        ("Loud", '"Silent mode hums.'),
    ]
    lines = [f"R{index}\t{title}\t{text}\t2015-08-31\n" for index, (title, text) in enumerate(rows)]
    path = write_file("review_id\treview_headline\treview_body\treview_date\n" + "".join(lines), "a.tsv")
    assert read_records(path, fields="title text") == rows


@pytest.mark.parametrize("line", ["Cons:", "Pros | Cons"])
def test_detect_dialect_ignores_known_name_inside_quoted_field(line):
    head = f'ca,cb,cc\nRitz,5,"Nice.\n\n{line}\nslow"\nRitz,4,Good bed.\nSavoy,2,Bad bed.\n'
    assert detect_dialect(head, "utf-8", ReadOptions()).reader.header == ("ca", "cb", "cc")
