"""Stop words: words that are never a feature or an opinion, in any domain and with any tag."""

from functools import lru_cache

from opinionflow.mining.word_sets import parse_word_set

_PRONOUNS = """
    i me my mine myself we us our ours ourselves you your yours yourself yourselves u ur ya he him his
    himself she her hers herself it its itself they them their theirs themselves one ones oneself
    this that these those who whom whose which what whatever whoever whichever
    anybody anyone anything everybody everyone everything nobody none noone nothing somebody someone something
"""
_DETERMINERS = """
    a an the all another any both each either every few fewer least less many more most much neither no
    other others own same several some such enough else former latter various certain whole entire half
    first second third fourth fifth last next previous following only
"""
_AUXILIARIES = """
    be am is are was were been being have has had having do does did done doing
    can could may might must shall should will would
"""
_FUNCTION_WORDS = """
    about above across after again against along also although among and around as at because before behind
    below beside between beyond but by despite down due during even ever except for from here how however if
    in into just never nor not now of off on once onto or out over per since so than then there though through
    till to too under unless until up upon very via when where whether while why with within without yet
"""
# Tokens of contractions and abbreviations whose punctuation is missing or is a separate token.
_TOKEN_FRAGMENTS = """
    s t d m ll re ve nt im ive id ca wo don didn doesn isn wasn weren aren hasn haven hadn couldn wouldn
    shouldn dont didnt doesnt isnt wasnt werent arent cant wont couldnt wouldnt thats theres
    etc eg ie pm ps btw lol yes oh mr mrs ms st nd rd th
"""


STOP_WORDS = parse_word_set(_PRONOUNS + _DETERMINERS + _AUXILIARIES + _FUNCTION_WORDS + _TOKEN_FRAGMENTS)
# Light nouns name no feature in any domain. Their adjective describes the subject: "did a great job".
LIGHT_NOUNS = parse_word_set(
    "job thing way idea reason point bit lot time day sign news stuff side experience amount part fact"
)


@lru_cache(50_000)
def is_content_word(lemma: str) -> bool:
    """Return whether the lower-case `lemma` is a word other than a stop word, a number or a symbol."""
    if lemma.isalpha():
        return len(lemma) > 1 and lemma not in STOP_WORDS
    # "wi-fi", "a/c" and "mp3" are words; "2nd", "5-star" and "www.example.com" are not.
    return lemma[:1].isalpha() and lemma[-1].isalnum() and lemma.replace("-", "").replace("/", "").isalnum()
