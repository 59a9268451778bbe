"""The known column names (aliases) of each role, and matching of column names."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from opinionflow.sources.inference.column_words import TEXT_QUALIFIERS, TEXT_WORDS, consists_of

_ENTITY_TYPES = """hotel product app business restaurant place property listing company firm store shop
    venue item movie film book game course airline drug accommodation attraction offering clothing"""

# Each role has groups of aliases, from least to most ambiguous. Within a group, earlier aliases rank higher.
# An alias also matches after a wrapper prefix, so `rating` covers `review_rating` and `attributes.rating`.
_ALIASES_BY_ROLE = {
    "text": (
        "text reviewtext reviewbody reviewcontent",
        """review reviews body content comment comments feedback fulltext fullreview textreview commenttext
        commentbody commentmessage feedbacktext customerreview customerreviews customercomment
        customercomments customerfeedback guestreview guestcomment guestcomments guestfeedback userreview
        usercomment userfeedback productreview hotelreview verifiedreviews writtenreview testimonial verbatim
        reviewdescription reviewmessage bewertungstext rezension kommentar commentaire avis comentario resena
        recensione""",
        "description message opinion remarks",
    ),
    "title": ("title headline summary heading header subject commenttitle titel titre titulo titolo",),
    "pros": (
        """pros pro positivereview positive positives positivetext positivecomment positivefeedback
        positivenotes liked likedtext textliked likes whatdidyoulike advantages""",
    ),
    "cons": (
        """cons con negativereview negative negatives negativetext negativecomment negativefeedback
        negativenotes disliked dislikedtext textdisliked dislikes whatdidyoudislike disadvantages""",
    ),
    "review_id": ("reviewid reviewsid reviewuuid reviewkey recommendationid commentid feedbackid", "id uuid"),
    "entity": (
        " ".join(
            [
                "entity entityname",
                *(
                    entity_type + suffix
                    for suffix in ("name", "nm", "title", "")
                    for entity_type in _ENTITY_TYPES.split()
                ),
                "itemreviewedname itemreviewed locationname businessunitname businessunitdisplayname",
                "businessunit packagename domainurl entityid parentasin asin",
                *(entity_type + "id" for entity_type in _ENTITY_TYPES.split()),
                "locationid businessunitid gmapid producthandle sku productsku asins",
                "produkt produit producto",
            ]
        ),
        "name handle",
    ),
    "date": (
        """date datetime unixreviewtime timestamp datepublished publisheddate publishedat publishedatdate
        published publishtime createdat createddate datecreated created createtime creationdate createdon
        timestampcreated submitdateandtime submitmillissinceepoch submittedat submitted submissiondate
        submissiontime datesubmitted reviewedat reviewedon reviewed dateofreview postedat posteddate postedon
        dateposted posted datespublisheddate commentdate feedbackdate at time datum fecha updated updatedat
        updatetime lastmodified lastupdatedateandtime dateadded dateofstay staydate datestayed
        dateofexperience""",
    ),
    "rating": (
        """rating stars starrating ratingvalue reviewerscore overall overallrating ratingoverall
        ratingsoverall scoresrating score overallscore userrating customerrating guestrating userscore
        guestscore ratings star starsrating starcount numberofstars ratingscore rate
        sterne bewertung note puntuacion voto""",
    ),
    "rating_scale": ("ratingscale bestrating ratingbestrating maxrating ratingmax",),
}

# The prefixes and suffixes that API responses add to a field name.
_WRAPPER_PREFIXES = (
    "reviews",
    "review",
    "attributes",
    "comments0usercomment",
    "data",
    "node",
    "fields",
    "im",
)
_CONTAINER_PREFIX = re.compile(r"(?:content|properties|scoring)\.")
_VALUE_SUFFIX = re.compile(r"\.(?:label|value|text|rendered|seconds|\$date|\$oid)$")
# A unit or comment after a column name, as in "Score (1-10)" or "created_utc".
_ANNOTATION_SUFFIX = re.compile(
    r"\s*(?:\(.*|\[.*|/\s*\d+|\bout of \d+|\b[01]\s*(?:-|–|to)\s*\d+|[ _]utc)\s*$", re.IGNORECASE
)
_NON_ALPHANUMERIC = re.compile(r"[\W_]+")
_MAX_NAME_CHARACTERS = 200
_MAX_LISTED_COLUMNS = 30
_WORD_MATCH_RANK = (True, 1000)  # after every alias

PARENT_PREFIX = "parent."  # for the fields of the object that contains a list of reviews
TEXT_ROLES = ("text", "pros", "cons")


class RoleMatch(NamedTuple):
    """The role that a column name suggests. Within a role, the smallest match is the best."""

    role: str
    priority: int  # the index of the alias group: 0 is the least ambiguous
    rank: tuple[bool, int]  # orders matches of equal priority


_ALIAS_INDEX = {
    alias: (role, priority, index)
    for role, groups in _ALIASES_BY_ROLE.items()
    for priority, group in enumerate(groups)
    for index, alias in enumerate(group.split())
}


def normalize_column_name(name: str) -> str:
    """Case-fold `name`, and remove accents, whitespace and punctuation."""
    return _NON_ALPHANUMERIC.sub("", unicodedata.normalize("NFKD", name).casefold())


def match_role(column_name: str) -> RoleMatch | None:
    """Return the role of the alias that `column_name` matches, "text" if its words say so, or None."""
    return _match_role_cached(column_name) if len(column_name) <= _MAX_NAME_CHARACTERS else None


@lru_cache(maxsize=4096)
def _match_role_cached(column_name: str) -> RoleMatch | None:
    if column_name == PARENT_PREFIX + "title":
        return RoleMatch("entity", 1, (True, 1))
    if column_name.startswith(PARENT_PREFIX):
        # The parent's id, date and rating do not describe the review.
        role_match = match_role(column_name.removeprefix(PARENT_PREFIX))
        return role_match if role_match and role_match.role == "entity" else None
    for variant in (column_name, _ANNOTATION_SUFFIX.sub("", column_name), _VALUE_SUFFIX.sub("", column_name)):
        normalized = normalize_column_name(variant)
        for alias in _strip_wrapper_prefixes(normalized):
            if alias in _ALIAS_INDEX and (alias != "name" or normalized == alias):
                role, priority, index = _ALIAS_INDEX[alias]
                # `review_title` ranks above `title`, which may be the product's title.
                return RoleMatch(role, priority, (not normalized.startswith("review"), index))
    if container := _CONTAINER_PREFIX.match(column_name):
        return match_role(column_name[container.end() :])
    # Digits exclude numbered labels and values, such as "Review 1".
    if consists_of(column_name, TEXT_WORDS, TEXT_QUALIFIERS) and not re.search(r"[\d!]|\.$", column_name):
        return RoleMatch("text", 1, _WORD_MATCH_RANK)
    return None


def is_alias(column_name: str, role: str) -> bool:
    """Return whether `column_name` is a listed alias of `role`."""
    role_match = match_role(column_name)
    return role_match is not None and role_match.role == role and role_match.rank != _WORD_MATCH_RANK


def _strip_wrapper_prefixes(name: str) -> list[str]:
    """Return `name`, followed by every result of removing one or more wrapper prefixes."""
    remainders = (name.removeprefix(prefix) for prefix in _WRAPPER_PREFIXES if name.startswith(prefix))
    return [name, *(variant for remainder in remainders for variant in _strip_wrapper_prefixes(remainder))]


def is_text_column_name(column_name: str) -> bool:
    """Return whether `column_name` is an alias of one of `TEXT_ROLES`."""
    role_match = match_role(column_name)
    return role_match is not None and role_match.role in TEXT_ROLES


def find_column(requested_name: str, column_names: list[str]) -> str | None:
    """Look up `requested_name` exactly, then normalised, then as a nested field. Return None if absent."""
    if requested_name in column_names:
        return requested_name
    normalized = normalize_column_name(requested_name)
    matches = [name for name in column_names if normalize_column_name(name) == normalized]
    matches += [name for name in column_names if normalize_column_name(name.partition(".")[2]) == normalized]
    return matches[0] if matches and normalized else None


def format_column_list(column_names: list[str]) -> str:
    """Format `column_names` for an error message, truncating long names and long lists."""
    omitted_count = len(column_names) - _MAX_LISTED_COLUMNS
    suffix = f" and {omitted_count} more" if omitted_count > 0 else ""
    return ", ".join(repr(name[:60]) for name in column_names[:_MAX_LISTED_COLUMNS]) + suffix
