import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opinionflow.errors import InputError
from opinionflow.sources.schema_org.extract import extract_review_fields


def make_json_ld_script(data):
    return (
        f'<script type="application/ld+json">{data if isinstance(data, str) else json.dumps(data)}</script>'
    )


def make_review_item(text, **properties):
    return {"@type": "Review", "reviewBody": text, **properties}


def extract_entity_text_pairs(html):
    return [(extracted.get("entity"), extracted["text"]) for extracted in extract_review_fields(html)]


MICRODATA = """
<div itemscope itemtype="https://schema.org/Hotel"><h1 itemprop="name">Bed &amp; Board</h1>
  <div itemprop="review" itemscope itemtype="http://schema.org/Review">
    <i itemprop="author" itemscope itemtype="https://schema.org/Person"><b itemprop="name">by Ann</b></i>
    <a itemprop="url" href="/r/7"><span itemprop="name">Lovely</span></a>
    <time itemprop="datePublished" datetime="2024-03-05">last week</time>
    <div itemprop="reviewRating" itemscope itemtype="https://schema.org/Rating">
      <meta itemprop="ratingValue" content="8,5"> of <span itemprop="bestRating">10</span></div>
    <div itemprop="reviewBody"><p>The room was
        <b>quiet</b></p>Good bed<br>Nice view<script>track()</script><button>More</button></div>
  </div></div>"""


def test_extract_reads_every_json_ld_field():
    notes = {
        "@type": "ItemList",
        "itemListElement": [{"name": "Light"}, {"item": {"name": "Cheap"}}, "Small"],
    }
    item = make_review_item(
        "Boils fast.",
        identifier="007",
        headline="Good",
        datePublished="5 March 2024",
        reviewRating=[{"reviewAspect": "price", "ratingValue": 1}, {"ratingValue": 4.5, "bestRating": 5}],
        positiveNotes=notes,
        negativeNotes="Loud",
        url="/r/7",
        author={"name": "Ann"},
    )
    assert extract_review_fields(
        make_json_ld_script({"@type": "Product", "name": "Kettle &amp; Co", "review": item})
    ) == [
        {
            "review_id": "007",
            "entity": "Kettle & Co",
            "title": "Good",
            "text": "Boils fast.",
            "pros": "Light\nCheap\nSmall",
            "cons": "Loud",
            "date": "5 March 2024",
            "rating": "4.5",
            "rating_scale": "5",
            "url": "/r/7",
        }
    ]


def test_extract_reads_every_microdata_field():
    assert extract_review_fields(MICRODATA) == [
        {
            "entity": "Bed & Board",
            "title": "Lovely",
            "text": "The room was quiet\nGood bed\nNice view",
            "date": "2024-03-05",
            "rating": "8,5",
            "rating_scale": "10",
            "url": "/r/7",
        }
    ]


HOTEL_ITEM = {"@type": "Hotel", "@id": "#inn", "name": "Inn"}


@pytest.mark.parametrize(
    "blocks",
    [
        [{**HOTEL_ITEM, "reviews": [{"description": "Nice"}]}],
        [[make_review_item("Nice", itemReviewed="Inn")]],
        [{"@graph": [make_review_item("Nice", itemReviewed={"@id": "#inn"}), HOTEL_ITEM]}],
        [HOTEL_ITEM, make_review_item("Nice", itemReviewed="#inn")],
        [{"@graph": [{**HOTEL_ITEM, "review": [{"@id": "#r"}]}, make_review_item("Nice", **{"@id": "#r"})]}],
        [{"@id": "#inn", "review": make_review_item("Nice")}, HOTEL_ITEM],
        [{**HOTEL_ITEM, "@reverse": {"itemReviewed": [make_review_item("Nice")]}}],
        [
            {**HOTEL_ITEM, "aggregateRating": {}},
            {"name": "Latest", "itemListElement": [{"item": make_review_item("Nice")}]},
        ],
        [
            {
                **HOTEL_ITEM,
                "schema:review": {"@type": ["schema:UserReview"], "schema:reviewBody": {"@value": "Nice"}},
            }
        ],
        [{**HOTEL_ITEM, "review": make_review_item("Nice")}] * 2,
        [
            f"//<![CDATA[\n{json.dumps(HOTEL_ITEM)};"
            f"{json.dumps(make_review_item('Nice', itemReviewed='#inn'))}\n//]]>"
        ],
    ],
)
def test_extract_returns_each_review_once_with_its_entity(blocks):
    assert extract_entity_text_pairs("".join(map(make_json_ld_script, blocks))) == [("Inn", "Nice")]


def test_extract_handles_itemref_and_unclosed_tags():
    item = '<div itemscope itemtype="https://schema.org/Review" itemref="inn"><div itemprop="reviewBody">'
    html = f'<h1 id="inn" itemprop="itemReviewed">Inn</h1>{item}One{item}Two'
    assert extract_entity_text_pairs(html) == [("Inn", "One"), ("Inn", "Two")]


def test_extract_merges_json_ld_and_microdata_duplicates():
    json_ld_review = make_review_item(
        "The room was quiet. Good bed. Nice view.", author="Ann", identifier="7"
    )
    [extracted] = extract_review_fields(
        make_json_ld_script({"name": "Bed &amp; Board", "review": json_ld_review}) + MICRODATA
    )
    assert (extracted["review_id"], extracted["rating"]) == ("7", "8,5")


@pytest.mark.parametrize("field", ["author", "datePublished", "itemReviewed"])
def test_extract_preserves_distinct_reviews_with_equal_text(field):
    reviews = [make_review_item("Great!", **{field: value}) for value in ("2024-01-01", "2024-01-02")]
    assert len(extract_review_fields(make_json_ld_script(reviews))) == 2
    assert len(extract_review_fields("".join(map(make_json_ld_script, reviews)))) == 2


def test_extract_drops_non_unique_id():
    shared_id = {"@id": "https://example.com/#review"}
    assert extract_review_fields(
        make_json_ld_script([make_review_item("One", **shared_id), make_review_item("Two", **shared_id)])
    ) == [
        {"text": "One"},
        {"text": "Two"},
    ]


@pytest.mark.parametrize(
    "invalid_json", ['{"@type": "Review", "reviewBody": "a "b" c"}', '{"review":' * 5000]
)
def test_extract_reports_invalid_json_ld(invalid_json):
    html = make_json_ld_script(make_review_item("Fine")) + make_json_ld_script(invalid_json)
    with pytest.raises(InputError, match="JSON-LD block 2"):
        extract_review_fields(html)
    error_messages = []
    assert extract_review_fields(html, error_messages.append) == [{"text": "Fine"}]
    assert len(error_messages) == 1


def test_extract_ignores_invalid_json_ld_without_reviews():
    assert extract_review_fields(
        make_json_ld_script('{"@type": "WebSite",}') + make_json_ld_script(make_review_item("Fine"))
    ) == [{"text": "Fine"}]


def test_extract_rejects_excessive_nesting():
    with pytest.raises(InputError, match="nested more than 5,000"):
        extract_review_fields("<div>" * 100_000)
    assert extract_entity_text_pairs(
        "<div><p>x</div>" * 6000 + make_json_ld_script(make_review_item("Fine"))
    ) == [(None, "Fine")]


PROPERTY_NAMES = (
    "@id @type @value @list @reverse review reviewBody itemReviewed name reviewRating positiveNotes url item"
)
JSON_VALUES = st.recursive(
    st.sampled_from([None, True, 1, "", "Review", "#a", "\ud800"]),
    lambda children: (
        st.lists(children, max_size=3) | st.dictionaries(st.sampled_from(PROPERTY_NAMES.split()), children)
    ),
    max_leaves=12,
)


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from(PROPERTY_NAMES.split()), JSON_VALUES))
def test_extract_returns_utf8_encodable_text_for_any_json(data):
    extracted = extract_review_fields(make_json_ld_script({**data, "@type": "Review"}))
    assert all(value.encode() for fields in extracted for value in fields.values())


@pytest.mark.parametrize(
    ("title", "expected_title"),
    [
        ("Jane Doe", None),
        ("Review by Jane Doe", None),
        ("Review of the Inn by Someone Else", None),
        ("Jane Doe&#39;s review of the Inn", None),
        ("Jane Doe reviewed the Inn", None),
        ("Posted by jane doe", None),
        ("Noisy room, by Jane Doe", "Noisy room"),
        ("Noisy room - review by Jane Doe", "Noisy room"),
        ("Noisy room | Jane Doe", "Noisy room"),
        ("Jane Doe: Noisy room", "Noisy room"),
        ("Let down by the staff", "Let down by the staff"),
        ("Review after a week", "Review after a week"),
    ],
)
def test_extract_removes_author_from_title(title, expected_title):
    item = make_review_item("No sleep.", name=title, author={"name": "Jane Doe"})
    (fields,) = extract_review_fields(make_json_ld_script(item))
    assert fields.get("title") == expected_title


def test_extract_ignores_names_inside_properties_without_itemscope():
    html = """<div itemscope itemtype="https://schema.org/Product">
      <p itemprop="brand"><b itemprop="name">Acme</b></p><h1 itemprop="name">Kettle</h1>
      <div itemprop="review" itemscope itemtype="https://schema.org/Review">
        <p itemprop="author"><b itemprop="name">Jane Doe</b></p><h2 itemprop="name">Loud</h2>
        <p itemprop="reviewBody">It whistles.</p></div></div>"""
    assert extract_review_fields(html) == [{"entity": "Kettle", "title": "Loud", "text": "It whistles."}]


@pytest.mark.parametrize(
    ("product_names", "expected_entity"), [([], "Shop"), (["Kettle"], "Kettle"), (["Kettle", "Pan"], None)]
)
def test_extract_prefers_product_to_rated_shop(product_names, expected_entity):
    offer = {"itemOffered": {"@type": "Product", "name": "Gift card"}}
    shop = {"@type": "OnlineStore", "name": "Shop", "aggregateRating": {}, "makesOffer": offer}
    products = [{"@type": "Product", "name": name} for name in product_names]
    html = make_json_ld_script([shop, *products, make_review_item("Loud")])
    assert extract_entity_text_pairs(html) == [(expected_entity, "Loud")]
