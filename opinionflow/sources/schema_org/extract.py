"""Extract the schema.org reviews of a web page from its JSON-LD and microdata."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from html import unescape
from typing import TYPE_CHECKING, Any

from opinionflow.errors import InputError
from opinionflow.sources.schema_org.items import PageReview, convert_items_to_reviews
from opinionflow.sources.schema_org.microdata import extract_microdata_items, parse_html

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

# Separators, comment delimiters and CDATA markers that legacy templates put around a script's JSON.
_JSON_PADDING = re.compile(r"(?:[\s\ufeff;,]|<!--|-->|<!\[CDATA\[|\]\]>|//|/\*|\*/)*+")
_JSON_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str, parse_constant=str)
_REVIEW_MARKER = re.compile(r"""(?i)["'/:]\w*review(?:s|body)?["']|&quot;review""")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
# Keeps the duplicate search linear when many reviews have the same text, such as "Great!".
_MAX_DUPLICATE_CANDIDATES = 100


def extract_review_fields(html: str, on_error: Callable[[str], None] | None = None) -> list[dict[str, str]]:
    """Extract the fields of each distinct review in `html`.

    Args:
        html: The decoded page.
        on_error: Called with a message for each JSON-LD block that contains reviews but is invalid.
            The other blocks are still read.

    Returns:
        One dictionary per review, with unparsed values. An absent value has no key.

    Raises:
        InputError: The page exceeds the nesting limit, or a JSON-LD block with reviews is invalid and
            `on_error` is None.
    """
    return [review.fields for review in extract_page_reviews(parse_html(html), on_error)]


def extract_page_reviews(
    document: LexborHTMLParser, on_error: Callable[[str], None] | None = None
) -> list[PageReview]:
    """Extract each distinct review in a parsed `document`, with its author.

    `on_error` has the same meaning as in `extract_review_fields`.
    """
    blocks = [*_parse_json_ld_blocks(document, on_error), extract_microdata_items(document)]
    reviews = _deduplicate_reviews(convert_items_to_reviews(blocks))
    # Some templates give every review the same id.
    id_counts = Counter((review.fields.get("entity"), review.fields.get("review_id")) for review in reviews)
    for review in reviews:
        if id_counts[review.fields.get("entity"), review.fields.get("review_id")] > 1:
            review.fields.pop("review_id", None)
    return reviews


def _parse_json_ld_blocks(
    document: LexborHTMLParser, on_error: Callable[[str], None] | None
) -> Iterator[list[Any]]:
    for block_number, script in enumerate(document.css('script[type*="ld+json" i]'), 1):
        source, offset, values = script.text(), 0, []
        try:
            while (padding := _JSON_PADDING.match(source, offset)) and padding.end() < len(source):
                value, offset = _JSON_DECODER.raw_decode(source, padding.end())
                values.append(value)
        except (ValueError, RecursionError) as error:
            if _REVIEW_MARKER.search(source):
                cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
                message = f"JSON-LD block {block_number} contains reviews but is not valid JSON: {cause}"
                if on_error is None:
                    raise InputError(message) from None
                on_error(message)
        yield values


def _deduplicate_reviews(blocks: list[list[PageReview]]) -> list[PageReview]:
    """Merge reviews that occur in several blocks.

    Within one block, equal reviews count as duplicates only if they have an author or an id.
    """
    reviews: list[PageReview] = []
    reviews_by_prefix: defaultdict[str, list[PageReview]] = defaultdict(list)
    for block in blocks:
        block_start, matched_ids, seen_keys = len(reviews), set(), set()
        for review in block:
            review_key = (review.author, *review.fields.items())
            if review_key in seen_keys and (review.author or "review_id" in review.fields):
                continue
            seen_keys.add(review_key)
            for candidate in reviews_by_prefix[_get_text_prefix(review)][:_MAX_DUPLICATE_CANDIDATES]:
                if id(candidate) not in matched_ids and _is_probable_duplicate(review, candidate):
                    matched_ids.add(id(candidate))
                    _merge_fields(candidate, review)
                    break
            else:
                reviews.append(review)
        for review in reviews[block_start:]:
            reviews_by_prefix[_get_text_prefix(review)].append(review)
    return reviews


def _merge_fields(review: PageReview, duplicate: PageReview) -> None:
    is_longer = len(_get_comparable_text(duplicate)) > len(_get_comparable_text(review))
    for name, value in duplicate.fields.items():
        if name not in review.fields or (name == "text" and is_longer):
            review.fields[name] = value


def _get_text_prefix(review: PageReview) -> str:
    return _get_comparable_text(review)[:40]


def _get_comparable_text(review: PageReview) -> str:
    fields = review.fields
    return _strip_to_word_characters(
        fields.get("text") or fields.get("title") or fields.get("pros", "") + fields.get("cons", "")
    )


def _strip_to_word_characters(text: str) -> str:
    return re.sub(r"<[^<>]*>|\W", "", unescape(text)).casefold()


def _is_probable_duplicate(first: PageReview, second: PageReview) -> bool:
    # One of the two syntaxes often truncates the text ("… more") or prefixes a name ("by Ann").
    shorter, longer = sorted((_get_comparable_text(first), _get_comparable_text(second)), key=len)
    name_pairs = [
        (first.author, second.author),
        (first.fields.get("entity", ""), second.fields.get("entity", "")),
    ]
    dates = [_ISO_DATE.match(review.fields.get("date", "")) for review in (first, second)]
    return (
        longer.startswith(shorter[:-10])
        and all(
            left in right or right in left
            for left, right in (map(_strip_to_word_characters, pair) for pair in name_pairs)
        )
        and not (dates[0] and dates[1] and dates[0][0] != dates[1][0])
    )
