import pytest

from opinionflow.errors import InputError
from opinionflow.evaluation.datasets.hotel_ratings import read_city_ratings

HEADER = "doc_id,hotel_name,ROOM,SERVICE,LOCATION,VALUE,source\r\n"


def test_read_city_ratings_drops_missing_ratings_and_ambiguous_ids(tmp_path):
    rows = 'café,"a, b",4.5,0,-1,\r\n\r\ntwice,c,1,1,1,1\r\ntwice,d,2,2,2,2\r\n'
    (tmp_path / "paris.csv").write_bytes((HEADER + rows).encode("cp1252"))
    (tmp_path / "._paris.csv").write_bytes(b"\0")
    assert read_city_ratings(str(tmp_path)) == {"paris": {"café": {"room": 4.5}}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER.replace("VALUE", "PRICE"), "no column 'value'"),
        ("", "no column 'doc_id'"),
        (HEADER + "a,b,good,1,1,1", "line 2: the rating 'good' is not a number"),
    ],
)
def test_read_city_ratings_rejects_invalid_file(tmp_path, text, message):
    (tmp_path / "paris.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_city_ratings(str(tmp_path / "paris.csv"))
