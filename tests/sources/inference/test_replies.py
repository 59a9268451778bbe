import pytest

REVIEW, REPLY = "The zip broke.", "Thank you for your feedback. Our zips are great."


@pytest.mark.parametrize(
    ("name", "review_value", "reply_value", "reply_id"),
    [
        ("comment_parent", "0", "1", "2"),
        ("parent_id", "", "1", "2"),
        ("In Reply To", "NULL", "1", "2"),
        ("type", "review", "owner_response", None),
        ("isReply", "false", "True", None),
    ],
)
def test_reply_marker_rejects_only_replies(
    read_records, write_file, name, review_value, reply_value, reply_id
):
    rows = f"1,2,{review_value},{REVIEW}\n2,,{reply_value},{REPLY}\n3,,{reply_value},{REPLY}\n"
    records = read_records(
        write_file(f"review_id,rating,{name},text\n{rows}"), fields="review_id reason text"
    )
    assert records[:2] == [("1", None, REVIEW), (reply_id, "reply", REPLY)]


@pytest.mark.parametrize(
    "content",
    [
        "rating,parent_id,text\n5,77,Nice shirt\n,77,Thin cloth\n",  # the id of the variants' product
        "rating,comment_parent,text\n5,0,Nice shirt\n1,7,Thin cloth\n",
        "rating,has_reply,text\n5,true,Nice shirt\n,true,Thin cloth\n",
        "parent_id,text\n,Nice shirt\n1,Thin cloth\n",  # a discussion
    ],
)
def test_reply_marker_keeps_reviews(read_records, write_file, content):
    assert read_records(write_file(content), fields="reason") == [None, None]
