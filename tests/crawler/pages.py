"""Build the responses that the test sites serve."""

import json


def make_page(*reviews, next_url=None):
    items = [
        {"@type": "Review", **({"reviewBody": review} if isinstance(review, str) else review)}
        for review in reviews
    ]
    data = json.dumps({"@type": "Hotel", "name": "Inn", "review": items}, ensure_ascii=False)
    link = f'<a rel="next" href="{next_url}">on</a>' if next_url else ""
    return f'<script type="application/ld+json">{data}</script>{link}'


def make_redirect(location):
    return 302, {"Location": location}, ""
