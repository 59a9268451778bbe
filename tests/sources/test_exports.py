import json
from datetime import date
from pathlib import Path

import pytest

TEST_DIRECTORY = Path(__file__).parent
EXPECTED_REVIEWS = json.loads((TEST_DIRECTORY / "exports.expected.json").read_text(encoding="utf-8"))
REVIEW_DATE = date(2024, 3, 5)
TEXT = "The room was very clean."


@pytest.mark.parametrize("path", sorted((TEST_DIRECTORY / "exports").iterdir()), ids=lambda path: path.name)
def test_read_records_returns_same_reviews_for_all_sample_exports(read_records, path):
    records = read_records(path)
    assert [
        {
            "entity": row["entity"],
            "date": row["date"].isoformat(),
            "rating": row["rating"],
            "text": (row["title"] + row["text"] + row["pros"] + row["cons"]).replace("<br />", "\n"),
        }
        for row in records
    ] == EXPECTED_REVIEWS
    assert {row["rating_scale"] for row in records} == {10 if path.stem == "booking" else 5}
    assert (records[0]["review_id"] is not None) == (path.stem in ("yelp", "trustpilot"))


REPLY = "Thanks, we are very glad!"
VENDOR_EXPORTS = {
    "App Store Connect": (
        {
            "data": [
                {
                    "type": "customerReviews",
                    "id": "a-1",
                    "attributes": {
                        "rating": 4,
                        "title": "Nice",
                        "body": TEXT,
                        "createdDate": "2024-03-05T23:10:00-08:00",
                    },
                }
            ],
            "included": [{"id": "b", "attributes": {"responseBody": REPLY}}],
        },
        ("a-1", "", "Nice"),
    ),
    "App Store feed": (
        {
            "feed": {
                "author": {"name": {"label": "iTunes Store"}},
                "title": {"label": "iTunes Store: Customer Reviews"},
                "entry": [
                    {
                        "author": {"name": {"label": "Sam"}},
                        "updated": {"label": "2024-03-05T04:24:23-07:00"},
                        "im:rating": {"label": "4"},
                        "id": {"label": "14548543799"},
                        "title": {"label": "Nice"},
                        "content": {"label": TEXT, "attributes": {"type": "text"}},
                    }
                ],
            }
        },
        ("14548543799", "", "Nice"),
    ),
    "Google Business Profile": (
        {
            "averageRating": 3.2,
            "reviews": [
                {
                    "name": "accounts/1/locations/2/reviews/g1",
                    "reviewer": {"displayName": "Sam"},
                    "starRating": "FOUR",
                    "comment": TEXT,
                    "updateTime": "2024-06-01T10:00:00Z",
                    "createTime": "2024-03-05T10:00:00.123456789Z",
                    "reviewReply": {"comment": REPLY},
                }
            ],
        },
        ("g1", "accounts/1/locations/2", ""),
    ),
    "Google Play API": (
        {
            "reviews": [
                {
                    "reviewId": "p1",
                    "comments": [
                        {
                            "userComment": {
                                "text": TEXT,
                                "lastModified": {"seconds": "1709640000"},
                                "starRating": 4,
                            }
                        },
                        {"developerComment": {"text": REPLY}},
                    ],
                }
            ]
        },
        ("p1", "", ""),
    ),
    "google-play-scraper": (
        f"reviewId,userName,content,score,reviewCreatedVersion,at,replyContent,repliedAt\n"
        f'gp:1,Sam,{TEXT},4,3.4.10,2024-03-05 09:42:38,"{REPLY}",2024-04-01 10:00:00\n',
        ("gp:1", "", ""),
    ),
    "Trustpilot": (
        "Review Id,Review Created (UTC),Review Username,Review Title,Review Content,Review Stars,"
        "Company Response,Domain Url,Location Name\n"
        f't1,2024-03-05 10:00:00,Sam,Nice,{TEXT},4,"{REPLY}",example.com,\n',
        ("t1", "example.com", "Nice"),
    ),
    "Amazon customer reviews": (
        "review_id\tproduct_id\tproduct_title\tstar_rating\treview_headline\treview_body\treview_date\n"
        f"R1\tB01\tKettle\t4\tFour Stars\t{TEXT}\t2024-03-05\n",
        ("R1", "Kettle", ""),
    ),
    "Amazon fine foods": (
        f"Id,ProductId,UserId,ProfileName,Score,Time,Summary,Text\n1,B01,U1,Sam,4,1709640000,Nice,{TEXT}\n",
        ("1", "B01", "Nice"),
    ),
}


@pytest.mark.parametrize("vendor", VENDOR_EXPORTS)
def test_read_records_recognizes_vendor_formats(read_records, write_file, vendor):
    content, expected = VENDOR_EXPORTS[vendor]
    path = (
        write_file(content)
        if isinstance(content, str)
        else write_file(json.dumps(content, indent=1), "reviews.json")
    )
    fields = "review_id entity title text date rating rating_scale"
    assert read_records(path, fields=fields) == [(*expected, TEXT, REVIEW_DATE, 4, 5)]


def test_read_records_recognizes_kaggle_tripadvisor_format(read_records, write_file):
    path = write_file('Review,Rating\n"nice hotel expensive parking got good deal,  ",4\n')
    assert read_records(path, fields="text rating") == [("nice hotel expensive parking got good deal,", 4)]
