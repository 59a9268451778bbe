from opinionflow.sources.limits import MAX_REVIEW_CHARACTERS


def test_build_record_removes_only_placeholders(read_records, write_file):
    path = write_file(
        "title,text,pros,cons\nN/A,None,No Positive,nothing!\nNice,NA,Nothing to fault,No lift\n"
    )
    records = read_records(path, fields="title text pros cons")
    assert records == [("", "None", "", ""), ("Nice", "NA", "Nothing to fault", "No lift")]


def test_build_record_discards_missing_and_rounded_ids(read_records, write_file):
    path = write_file("review_id,text\nNULL,a\n1.23457E+17,b\n#NAME?,c\n,d\n1e5,e\n")
    assert read_records(path, fields="review_id") == [None, None, None, None, "1e5"]


def test_build_record_normalizes_entity_name(read_records, write_file):
    path = write_file("hotel,text\nHôtel A,a\nHo\u0302tel\u00a0A ,b\n")
    assert read_records(path, fields="entity") == ["Hôtel A"] * 2


def test_build_record_limits_total_length_of_text_fields(read_records, write_file):
    text = "a" * (MAX_REVIEW_CHARACTERS - 1)
    at_limit, too_long = read_records(write_file(f"title,text\nb,{text}\nbb,{text}\n"))
    assert (at_limit["text"], at_limit["reason"]) == (text, None)
    assert (too_long["reason"], too_long["detail"]) == (
        "too_long",
        "100,001 characters where the limit is 100,000",
    )


def test_build_record_removes_zero_fraction_from_id(read_records, write_file):
    path = write_file("review_id,text\n9002.0,a\n007,b\n1.5,c\n1.10,d\n")
    assert read_records(path, fields="review_id") == ["9002", "007", "1.5", "1.10"]


def test_build_record_extracts_id_from_review_link(read_records, write_file):
    links = ["https://example.com/?a=1&reviewId=gp%3AA1&b=2", "https://example.com/#ReviewPlace:id=gp:B2", ""]
    path = write_file("Review Text,Review Link\n" + "".join(f"Good app,{link}\n" for link in links))
    assert read_records(path, fields="review_id") == ["gp:A1", "gp:B2", None]
