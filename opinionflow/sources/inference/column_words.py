"""The words within a column name, and the vocabulary that describes a column without a known alias."""

import re
import unicodedata
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_MAX_NAME_CHARACTERS = 300


def _build_word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Words that do not change what a column holds.
NEUTRAL_WORDS = _build_word_set(
    "review reviews rev attributes properties data node fields value label of the published utc gmt"
)
AUTHOR_WORDS = _build_word_set(
    """author reviewer user username customer guest consumer member profile person respondent recipient
    buyer client patient student passenger traveler traveller visitor writer poster critic rater contributor
    diner shopper purchaser who
    commenter cust usr nick nickname by first last given family screen contact"""
)
REPLY_WORDS = _build_word_set("reply replies replied response responded owner developer merchant")
# A second copy of the text, or text that the reviewer did not write.
DERIVED_WORDS = _build_word_set(
    """translated translation clean cleaned processed preprocessed lemma lemmas lemmatized stemmed tokens
    tokenized normalized html keywords tags internal moderation moderator agent admin bio address url link"""
)
DESCRIPTION_WORDS = _build_word_set("description descriptions desc about features details overview synopsis")
NOTE_WORDS = _build_word_set("note notes memo instructions question subject")

TEXT_WORDS = _build_word_set("text txt review comment comments feedback body verbatim testimonial content")
TEXT_QUALIFIERS = _build_word_set(
    """long full short detailed complete raw original orig main free open ended additional other any general
    overall written customer guest user client patient student passenger employee public your message msg"""
)
TITLE_WORDS = _build_word_set("title headline heading head header summary subject")
PROS_WORDS = _build_word_set("pros pro positive positives like liked love loved best strengths enjoyed well")
CONS_WORDS = _build_word_set(
    """cons con negative negatives dislike disliked hate hated worst weaknesses improve improved improvement
    improvements better"""
)
NEGATION_WORDS = _build_word_set("not least didn don")

ID_WORDS = _build_word_set("id key uuid guid pk ref reference identifier")
REVIEW_WORDS = _build_word_set("review comment feedback response respondent submission recommendation rating")

DATE_WORDS = _build_word_set(
    "date datetime dt time timestamp ts created creation posted published submitted recorded reviewed at on"
    " epoch unix written when"
)
# Dates that approximate the date of writing.
SECONDARY_DATE_WORDS = _build_word_set(
    """updated update modified edited added stay stayed visit visited experience purchase purchased order
    flown travel trip check checkin checkout arrival departure start delivery response"""
)
UNRELATED_DATE_WORDS = _build_word_set(
    """birth dob birthday birthdate joined join since signup registered scraped scrape scraping crawled crawl
    exported export fetched retrieved extracted collected downloaded imported ingested loaded seen release
    released founded opened expiry expires reply replied responded answer owner developer version"""
)

RATING_WORDS = _build_word_set(
    "rating ratings rate rated star stars score grade bubble bubbles nps csat satisfaction satisfied"
)
RATING_QUALIFIERS = _build_word_set(
    """overall general five ten out given user customer guest reviewer client patient numeric num number
    how many would do you your give us please were was with experience comment feedback scoring to
    visit stay our today"""
)
AGGREGATE_WORDS = _build_word_set("avg average mean aggregate count counts num number weighted")
# Numbers that are not the reviewer's rating, even if they correlate with the text.
NON_RATING_WORDS = AGGREGATE_WORDS | _build_word_set(
    """id qty quantity helpful helpfulness useful funny cool vote votes likes upvotes thumbs
    sentiment polarity compound confidence predicted prediction label age year month day nights size price
    version index unnamed status progress service food value location cleanliness room rooms sleep comfort
    staff ambience atmosphere quality"""
)

# In order of preference, from the specific to the general.
_ENTITY_TYPE_LIST = """
    hotel product app business restaurant place property listing company firm store shop venue item
    movie film book game course airline drug accommodation attraction offering clothing vehicle car
    model cafe hostel resort establishment outlet branch clinic hospital doctor dentist school
    university college employer organization organisation bank insurer lender vendor seller
    supplier dealer agency software tool tour park museum gym salon album podcast wine beer prod biz
    brand
"""
ENTITY_TYPES = tuple(_ENTITY_TYPE_LIST.split())
NAME_WORDS = _build_word_set("name nm title display")
CODE_WORDS = _build_word_set("id sku code slug handle key asin")
# Attributes that many reviews share, but that are not the reviewed entity.
ATTRIBUTE_WORDS = AUTHOR_WORDS | _build_word_set(
    """type category categories class kind group segment status state country city town region province
    nationality origin from destination route address language lang locale source platform channel site
    website device os browser version file sheet room cabin seat aircraft job role position occupation
    department division team agent staff manager employee host server waiter color colour size style
    variation variant option plan tier level badge verified sentiment emotion label tag tags topic theme
    aspect reason purpose trip travel gender age day weekday month season year cuisine meal payment method
    currency order transaction booking reservation session collector survey form campaign query search
    keyword batch parent response recommend recommended condition moderation email image photo flag"""
)


@lru_cache(maxsize=4096)
def split_words(column_name: str) -> frozenset[str]:
    """Return the lower-case words of `column_name`, split at punctuation, digits and camel case."""
    ascii_name = unicodedata.normalize("NFKD", column_name[:_MAX_NAME_CHARACTERS]).encode("ascii", "ignore")
    return frozenset(word.lower() for word in _WORD.findall(ascii_name.decode()))


def consists_of(column_name: str, head_words: frozenset[str], qualifiers: frozenset[str]) -> bool:
    """Return whether the name has one of `head_words`, and otherwise only `qualifiers` and neutral words."""
    words = split_words(column_name)
    return bool(words & head_words) and not words - head_words - qualifiers - NEUTRAL_WORDS


def suggest_polarity_role(column_name: str) -> str | None:
    """Return "pros" or "cons" if the name, such as a survey question, asks for only that."""
    words = split_words(column_name)
    if words & PROS_WORDS and words & CONS_WORDS:
        # "What would you like us to improve?" asks for cons, and "What did you like or dislike?" for both.
        return None if words & {"or", "and"} else "cons"
    if words & PROS_WORDS:
        if {"would", "like"} <= words:  # "Is there anything that you would like to add?"
            return None
        return "cons" if words & NEGATION_WORDS else "pros"
    return "cons" if words & CONS_WORDS else None
