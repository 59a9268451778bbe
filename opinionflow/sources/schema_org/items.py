"""Convert schema.org items, parsed from JSON-LD or microdata, to reviews."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Any, NamedTuple

from opinionflow.sources.schema_org.bylines import remove_byline
from opinionflow.sources.schema_org.microdata import Item, get_element_value


class PageReview(NamedTuple):
    """A review extracted from a web page."""

    fields: dict[str, str]  # review_id, entity, title, text, pros, cons, date, rating, rating_scale, url
    author: str  # distinguishes reviews with equal fields; never written to the output


_REVIEW_TYPES = frozenset({"Review", "UserReview", "CriticReview", "EmployerReview", "Recommendation"})
_NAMESPACE_PREFIX = re.compile(r"\Aschema:|\Ahttps?://(?:www\.)?schema\.org/")
_REVIEW_PROPERTIES = ("review", "reviews")
_PRODUCT_TYPES = frozenset({"Product", "ProductGroup", "IndividualProduct", "ProductModel", "Book"})
_SELLER_TYPE = re.compile(r"Organization|Corporation|(?:Local|Online)Business|WebSite|\w*Store")


def convert_items_to_reviews(blocks: list[list[Any]]) -> list[list[PageReview]]:
    """Return the reviews in each of a page's `blocks`, resolving `@id` references across blocks."""
    items_by_block = [list(_walk_items(block)) for block in blocks]
    graph = _ItemGraph([item for items in items_by_block for item in items])
    return [[graph.build_review(item) for item in items if graph.is_review(item)] for items in items_by_block]


def _walk_items(block: list[Any]) -> Iterator[Item]:
    """Yield every nested item in document order, removing the namespace prefix from its property names."""
    stack, visited_ids = block[::-1], set()
    while stack:
        value = stack.pop()
        if isinstance(value, list):
            stack += reversed(value)
        elif isinstance(value, dict) and id(value) not in visited_ids:  # `itemref` can create a cycle
            visited_ids.add(id(value))
            value.pop("@context", None)
            for name in [name for name in value if ":" in name]:
                value[_NAMESPACE_PREFIX.sub("", name)] = value.pop(name)
            yield value
            stack += reversed(value.values())


def _ensure_list(value: Any) -> list[Any]:
    if isinstance(value, dict):
        value = value.get("@list", value)
    return value if isinstance(value, list) else [] if value is None else [value]


def _get_id(item: Item) -> str:
    return item["@id"] if isinstance(item.get("@id"), str) else ""


def _get_types(item: Item) -> set[str]:
    return {
        _NAMESPACE_PREFIX.sub("", name) for name in _ensure_list(item.get("@type")) if isinstance(name, str)
    }


def _is_reference(item: Item) -> bool:
    return bool(_get_id(item)) and item.keys() <= {"@id", "@type"}


class _ItemGraph:
    """The items of one page and the references between them."""

    def __init__(self, items: list[Item]) -> None:
        self._items_by_id: dict[str, Item] = {}
        for item in items:
            if _get_id(item) and not _is_reference(item):
                # Several items may share an `@id`. Prefer the one that has a name.
                indexed_item = self._items_by_id.setdefault(_get_id(item), item)
                if "name" in item and "name" not in indexed_item:
                    self._items_by_id[_get_id(item)] = item
        self._parents = {id(review): item for item in items for review in self._get_child_reviews(item)}
        self._default_entity = self._find_page_subject(items)

    def _find_page_subject(self, items: list[Item]) -> str:
        """Return the name of the one item that the page's top-level reviews are about, or ""."""
        subjects = [item for item in items if "aggregateRating" in item]
        # A shop repeats its own rating on every product page.
        sellers = [item for item in subjects if any(map(_SELLER_TYPE.fullmatch, _get_types(item)))]
        seller_item_ids = set(map(id, _walk_items(sellers)))
        other_items = [item for item in items if id(item) not in seller_item_ids]
        if sellers and (products := [item for item in other_items if _get_types(item) & _PRODUCT_TYPES]):
            subjects = [item for item in products if "aggregateRating" in item] or products
        names = set(map(self._get_name, subjects))
        return names.pop() if len(names) == 1 else ""

    def is_review(self, item: Item) -> bool:
        """Return whether `item` has a review type, or is untyped and used as a review."""
        if _is_reference(item):
            return False
        types = _get_types(item)
        return bool(types & _REVIEW_TYPES) or (
            not types and (id(item) in self._parents or "reviewBody" in item)
        )

    def build_review(self, item: Item) -> PageReview:
        """Map the schema.org properties of `item` to review fields, omitting empty ones."""
        parent = self._parents.get(id(item))
        entity = self._get_name(item.get("itemReviewed")) or self._get_name(parent) or self._default_entity
        text = self._get_text(item, "reviewBody", "description", "text")
        author = self._get_name(item.get("author"))
        title = remove_byline(self._get_text(item, "headline", "name"), author)
        # Prefer the overall rating to an aspect rating.
        ratings = self._resolve_items(item.get("reviewRating"))
        rating = min(ratings, key=lambda rating: "reviewAspect" in rating, default=item)
        # A relative `@id` such as "#review-1" is unique only within one page.
        absolute_id = _get_id(item) if "://" in _get_id(item) else ""
        fields = {
            "review_id": self._get_text(item, "identifier") or absolute_id,
            "entity": entity,
            "title": "" if title == text or (text and unescape(title) == entity) else title,
            "text": text,
            "pros": self._join_notes(item.get("positiveNotes")),
            "cons": self._join_notes(item.get("negativeNotes")),
            "date": self._get_text(item, "datePublished", "dateCreated", "dateModified"),
            "rating": self._get_text(rating, "ratingValue") or self._get_text(item, "reviewRating"),
            "rating_scale": self._get_text(rating, "bestRating"),
            "url": self._get_url(item),
        }
        return PageReview({name: value for name, value in fields.items() if value}, author)

    def _resolve_items(self, values: Any) -> list[Item]:
        items = (value for value in _ensure_list(values) if isinstance(value, dict))
        return [self._items_by_id.get(_get_id(item), item) if _is_reference(item) else item for item in items]

    def _get_child_reviews(self, item: Item) -> list[Item]:
        values = [item.get(name) for name in _REVIEW_PROPERTIES]
        values += [reverse.get("itemReviewed") for reverse in self._resolve_items(item.get("@reverse"))]
        return [review for value in values for review in self._resolve_items(value)]

    def _get_text(self, item: Item, *property_names: str) -> str:
        """Return the first non-empty value among the `property_names` of `item`."""
        values = (value for name in property_names for value in _ensure_list(item.get(name)))
        return next(filter(None, map(_convert_to_text, values)), "")

    def _get_name(self, values: Any) -> str:
        """Return the first name in `values`, each of which is an item, a reference or a literal name."""
        for value in _ensure_list(values):
            if isinstance(value, dict):
                referenced_item = self._items_by_id.get(_get_id(value), {})
                name = self._get_text(value, "name") or self._get_text(referenced_item, "name")
            else:
                name = _convert_to_text(value)
                name = self._get_text(self._items_by_id[name], "name") if name in self._items_by_id else name
            if name:
                # Names are not cleaned later, and templates often HTML-escape JSON-LD strings.
                return " ".join(re.sub(r"&#?\w+;", lambda match: unescape(match[0]), name).split())
        return ""

    def _join_notes(self, notes: Any) -> str:
        """Join pros or cons with newlines. `notes` is a string, a list of strings or an ItemList."""
        lines = []
        for note in _ensure_list(notes):
            entries = _ensure_list(note.get("itemListElement", note)) if isinstance(note, dict) else [note]
            for entry in entries:
                nested_item = entry.get("item") if isinstance(entry, dict) else None
                lines.append(self._get_name(entry) or self._get_name(nested_item))
        return "\n".join(filter(None, lines))

    def _get_url(self, item: Item) -> str:
        elements = (value for value in _ensure_list(item.get("url")) if hasattr(value, "attributes"))
        links = (element.attributes.get("href") for element in elements)
        return next(links, None) or self._get_text(item, "url")


def _convert_to_text(value: Any) -> str:
    """Convert a string, a value object, a PropertyValue or a microdata element to text."""
    if isinstance(value, dict):
        value = next(iter(_ensure_list(value.get("@value", value.get("value")))), None)
    if isinstance(value, str):
        # JSON escapes can produce a lone surrogate, which UTF-8 cannot encode.
        return value.encode(errors="replace").decode().strip()
    return get_element_value(value) if hasattr(value, "attributes") else ""
