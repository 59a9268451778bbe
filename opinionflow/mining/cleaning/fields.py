"""Cleaning of all text fields of one record."""

from collections.abc import Mapping

from opinionflow.mining.cleaning.markup import clean_text

TEXT_FIELDS = ("title", "text", "pros", "cons")
_ELLIPSES = ("…", "...")


def clean_fields(record: Mapping[str, str | None]) -> dict[str, str]:
    """Return the cleaned, non-empty `TEXT_FIELDS` of `record`, without a title that only repeats the text."""
    fields = {name: text for name in TEXT_FIELDS if (raw := record[name]) and (text := clean_text(raw))}
    if "title" in fields and "text" in fields and _is_excerpt(fields["title"], fields["text"]):
        del fields["title"]
    return fields


def _is_excerpt(title: str, text: str) -> bool:
    """Return whether `title` is the start of `text`, which sites substitute for a missing title."""
    excerpt = title.rstrip(".…! ").replace("\n", " ").lower()
    if not excerpt or text[: len(excerpt)].replace("\n", " ").lower() != excerpt:
        return False
    remainder = text[len(excerpt) : len(excerpt) + 2]
    if " " not in excerpt:  # "Great" is a separate opinion above "Great location".
        return not remainder.lstrip(" ")[:1].isalnum()
    return title.endswith(_ELLIPSES) or not remainder[:1].isalnum()
