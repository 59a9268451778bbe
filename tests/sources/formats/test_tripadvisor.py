from datetime import date


def test_tripadvisor_reader_reads_original_format(read_records, write_file):
    lines = '\tReview...\tNo date.\t\nMar 5 2024 \t"Nice\tThe café.\t\nMar 6 2024\tTitle only\t\t\n'
    records = read_records(
        write_file(lines.encode("cp1252"), "st. john hotel"), fields="entity row date title text"
    )
    assert records == [
        ("st. john hotel", 1, None, "Review...", "No date."),
        ("st. john hotel", 2, date(2024, 3, 5), '"Nice', "The café."),
        ("st. john hotel", 3, date(2024, 3, 6), "Title only", ""),
    ]


def test_tripadvisor_reader_rejects_malformed_lines(read_records, write_file):
    path = write_file("Mar 5 2024\tA\tGood.\t\nstray words\nMar 5 2024\tB\tCut sho", "hotel")
    assert read_records(path, fields="reason") == [None, "malformed", "malformed"]


def test_detect_tripadvisor_format_ignores_tsv_with_header(read_records, write_file):
    path = write_file("date\ttext\thotel\nMar 5 2024\tGood room.\tInn\n", "export")
    assert read_records(path, fields="entity text") == [("Inn", "Good room.")]
