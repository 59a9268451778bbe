"""Extract reviews from a parsed page with the CSS selectors given by `--select`."""

import re
from collections.abc import Iterator, Mapping

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from opinionflow.errors import InputError
from opinionflow.sources.schema_org.items import PageReview
from opinionflow.sources.schema_org.microdata import get_element_value

TEXT_ROLES = ("title", "text", "pros", "cons")
_FIELD_ROLES = ("review_id", "entity", *TEXT_ROLES, "date", "rating", "rating_scale", "url")
_ROLES = ("review", *_FIELD_ROLES, "next")
_SELECTOR = re.compile(r"(?P<css>.*?)(?:@(?P<attribute>[\w:-]+))?", re.DOTALL)


def validate_selectors(selectors: Mapping[str, str]) -> None:
    """Raise `InputError` for an unknown role, invalid CSS, or field selectors without a `review` selector."""
    for role, selector in selectors.items():
        if role not in _ROLES:
            raise InputError(f"--select has no role {role!r}. The roles are {', '.join(_ROLES)}.")
        try:
            css, attribute = split_selector(selector)
            if css or not attribute or role in ("review", "next"):
                LexborHTMLParser("").css(css)
        except SelectolaxError:
            raise InputError(f"--select {role}: {selector!r} is not a CSS selector.") from None
    if "review" not in selectors and selectors.keys() - {"next"}:
        raise InputError("Add --select review=CSS, matching the container element of each review.")


def split_selector(selector: str) -> tuple[str, str | None]:
    """Split a `selector` of the form `CSS[@attribute]` into its CSS and its attribute name."""
    match = _SELECTOR.fullmatch(selector.strip())
    assert match
    return match["css"].strip(), match["attribute"]


def select_reviews(document: LexborHTMLParser, selectors: Mapping[str, str]) -> Iterator[PageReview]:
    """Yield a review for each element of `document` that matches `selectors["review"]`."""
    # The entity's name usually occurs once per page, outside the review elements.
    page_entity = []
    if "entity" in selectors and document.root:
        page_entity = _select_values(document.root, selectors["entity"])[:1]
    for element in document.css(selectors["review"]):
        values_by_role = {
            role: _select_values(element, selectors[role]) for role in _FIELD_ROLES if role in selectors
        }
        if values_by_role.keys().isdisjoint(TEXT_ROLES):
            values_by_role["text"] = [get_element_value(element)]
        values_by_role["entity"] = values_by_role.get("entity") or page_entity
        fields = {
            role: "\n".join(values) if role in TEXT_ROLES else values[0]
            for role in _FIELD_ROLES
            if any(values := values_by_role.get(role, []))
        }
        yield PageReview(fields, author="")


def _select_values(scope: LexborNode, selector: str) -> list[str]:
    css, attribute = split_selector(selector)
    elements = scope.css(css) if css else [scope]
    values = (node.attributes.get(attribute) if attribute else get_element_value(node) for node in elements)
    return [value.strip() for value in values if value]
