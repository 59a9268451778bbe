def test_html_reader_normalizes_rating_and_rejects_invalid_json_ld(read_records, write_file):
    review = (
        '{"@type": "Review", "reviewBody": "Good.", "reviewRating": {"ratingValue": "4,5", "bestRating": 10}}'
    )
    script = '<script type="application/ld+json">{}</script>'.format
    path = write_file(script(review) + script(review[:-9]), "saved page")
    assert read_records(path, fields="rating rating_scale reason") == [
        (4.5, 10, None),
        (None, None, "malformed"),
    ]
