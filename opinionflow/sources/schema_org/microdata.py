"""Parse HTML, read element values, and convert microdata to items with the structure of JSON-LD."""

import re
from collections import Counter
from typing import TYPE_CHECKING, Any

from opinionflow.errors import InputError

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

# A schema.org item. In microdata, a property's value is a list of items and elements.
Item = dict[str, Any]

# HTML parsing time is quadratic in the nesting depth.
MAX_DEPTH = 5_000

# Excludes tags whose end tag is optional or absent, because they do not nest.
_NESTING_TAG = re.compile(
    r"<(/?)(?!(?:[bht]r|p|li|d[dt]|t[dh]|img|input|link|meta|option|source|path|wbr)\b)(\w++)[^<>]*+(?<!/)>"
)
_BLOCK_TAGS = frozenset(
    {"br", "p", "div", "li", "ul", "ol", "dt", "dd", "tr", "td", "blockquote"}
    | {"h1", "h2", "h3", "h4", "h5", "h6"}
)
_NON_TEXT_TAGS = frozenset(["script", "style", "template", "button", "svg"])
_VALUE_ATTRIBUTES = {"time": "datetime", "data": "value", "meter": "value", "link": "href", "img": "alt"}
# Templates often omit `itemscope` on these properties. A `name` inside one is not the enclosing item's.
_NAMED_PARTY_PROPERTIES = frozenset({"author", "creator", "publisher", "brand", "manufacturer"})
_HTML_WHITESPACE = re.compile(r"[ \t\r\n\f]+")


def parse_html(html: str) -> LexborHTMLParser:
    """Parse `html` according to the HTML Standard.

    Raises:
        InputError: Elements are nested deeper than `MAX_DEPTH`.
    """
    from selectolax.lexbor import LexborHTMLParser

    _validate_depth(html)
    return LexborHTMLParser(html)


def _validate_depth(html: str) -> None:
    depth = 0
    open_tag_counts: Counter[str] = Counter()
    for tag in _NESTING_TAG.finditer(html.lower()):
        delta = -min(1, open_tag_counts[tag[2]]) if tag[1] else 1
        open_tag_counts[tag[2]] += delta
        depth += delta
        if depth > MAX_DEPTH:
            raise InputError(f"the page's elements are nested more than {MAX_DEPTH:,} levels deep")


def get_element_value(element: LexborNode) -> str:
    """Return the machine-readable attribute value of `element` if it has one, else its visible text."""
    attributes = element.attributes
    value = attributes.get("content") or attributes.get(_VALUE_ATTRIBUTES.get(element.tag or "", ""))
    return value.strip() if value else _get_visible_text(element)


def _get_visible_text(element: LexborNode) -> str:
    """Return the text of `element`, with line breaks at block boundaries instead of source newlines."""
    fragments = []
    stack: list[LexborNode | None] = [element]  # None marks the end of a block element
    while stack:
        node = stack.pop()
        if node is None:
            fragments.append("\n")
        elif node.is_text_node:
            fragments.append(_HTML_WHITESPACE.sub(" ", node.text_content or ""))
        elif node is element or (node.is_element_node and not _is_excluded_from_text(node)):
            if node.tag in _BLOCK_TAGS:
                fragments.append("\n")
                stack.append(None)
            stack += reversed(list(node.iter(include_text=True)))
    return "\n".join(filter(None, (line.strip() for line in "".join(fragments).split("\n"))))


def _is_excluded_from_text(element: LexborNode) -> bool:
    # After an unclosed tag, the next review is parsed as a descendant of the current one.
    return element.tag in _NON_TEXT_TAGS or (element.attributes.get("itemtype") or "").endswith("Review")


def extract_microdata_items(document: LexborHTMLParser) -> list[Item]:
    """Return the top-level microdata items of `document`: those that are not a property of another item."""
    if document.root is None or document.css_first("[itemscope], [itemtype]") is None:
        return []
    items: list[Item] = []
    itemref_users: list[tuple[Item, list[str]]] = []
    properties_by_id: dict[str, Item] = {}  # the properties that an `itemref` to each element id adds
    stack: list[tuple[LexborNode, tuple[Item, ...], bool]] = [(document.root, (), False)]
    referenced_ids = {
        element_id
        for node in document.css("[itemref]")
        for element_id in (node.attributes["itemref"] or "").split()
    }
    while stack:
        element, scopes, is_inside_party = stack.pop()
        attributes = element.attributes
        if (element_id := attributes.get("id")) and element_id in referenced_ids:
            scopes = (*scopes, properties_by_id.setdefault(element_id, {}))
        property_names = (attributes.get("itemprop") or "").split()
        is_inside_party |= not _NAMED_PARTY_PROPERTIES.isdisjoint(property_names)
        if is_inside_party:
            property_names = [name for name in property_names if name != "name"]
        value: Item | LexborNode = element
        child_scopes = scopes
        if "itemscope" in attributes or "itemtype" in attributes:
            value = {"@type": (attributes.get("itemtype") or "").split(), "@id": attributes.get("itemid")}
            child_scopes, is_inside_party = (value,), False
            itemref_users.append((value, (attributes.get("itemref") or "").split()))
            if not (property_names and scopes):
                items.append(value)
        for scope in scopes:
            for name in property_names:
                if not name.startswith("@"):
                    scope.setdefault(name, []).append(value)
        stack += [
            (child, child_scopes, is_inside_party)
            for child in reversed(list(element.iter()))
            if child.is_element_node
        ]
    for item, references in itemref_users:
        for reference in references:
            for name, values in properties_by_id.get(reference, {}).items():
                item[name] = item.get(name, []) + values
    return items
