"""Recognition of people's and businesses' names, so that reviewers do not become entities."""

import re

# Given names that are common among the authors of English reviews, and are rarely ordinary words.
_GIVEN_NAME_LIST = """
    aaron abdul abhishek adam aditya ahmed aisha ajay alan alex alexander ali alice alison amanda amit
    amy ana andrea andrew andy angela anil anita anjali ankit ann anna anne anthony antonio arjun ashley
    barbara ben benjamin beth betty bill bo bob brandon brenda brian bruce carl carla carlos carmen
    carol caroline catherine charles charlie charlotte chen cheryl chloe chris christina christine
    christopher cindy claire claudia colin craig cynthia dan daniel danielle dave david debbie deborah
    deepak denise dennis diana diane diego donald donna dorothy doug ed edward elena eli elizabeth ellen
    emily emma eric erin ethan eva fatima fiona francesco frank fred gary gaurav george giulia graham
    greg hannah hans harry hassan heather helen henry hiroshi ian isabel ivan jack jackie jacob james
    jamie jan jane janet jason javier jean jeff jen jennifer jenny jeremy jerry jess jessica jill jim jo
    joan joanne joe john jon jonathan jorge jose joseph josh joshua joyce juan judith judy julia julie
    justin karen kate katherine kathleen kathy katie keith kelly ken kenneth kevin kim kimberly kumar
    kyle larry laura lauren lee leo li liam linda lisa liz louise luca lucas lucy luis luke lynn manish
    marco margaret maria marie mark marta martha martin mary matt matthew megan mei melissa mia michael
    michelle miguel mike mohamed mohammed monica muhammad nancy natalie nathan neha neil nicholas nick
    nicole nina noah olga oliver olivia omar pam pamela pat patricia patrick paul paula pedro pete peter
    phil philip pierre pooja priya rachel rahul raj rajesh ramesh ravi rebecca richard rick rob robert
    roger rohit ron ronald ruth ryan sachin sally sam samantha samuel sandeep sandra sanjay sara sarah
    scott sean sharon shirley simon sofia sophia sophie stefan stephanie stephen steve steven stuart sue
    sunil suresh susan tanya teresa terry thomas tim timothy tina todd tom tony tracy tyler vijay vikram
    wei wendy william yuki yusuf zoe
"""
_GIVEN_NAMES = frozenset(_GIVEN_NAME_LIST.split())
_FAMILY_NAME_LIST = """
    adams ali allen anderson baker brown campbell carter chan chen clark davies davis doe edwards evans garcia
    gonzalez gupta harris hernandez hughes jackson johnson jones khan kim kumar lee lewis lopez martin
    martinez miller mitchell moore murphy nelson nguyen patel perez phillips roberts robinson rodriguez
    sanchez shah sharma silva singh smith tan taylor thomas thompson turner walker wang williams wilson wong
    wright zhang
"""
_FAMILY_NAMES = frozenset(_FAMILY_NAME_LIST.split())
_ANONYMOUS_NAME = re.compile(
    r"(?:.* )?(?:anonymous|anon|customer|user|guest|buyer|shopper|member)(?:[ _-]?\d\w*)?", re.IGNORECASE
)
_NAME_WITH_INITIAL = re.compile(r"[^\W\d_]+ [A-Z]\.|[A-Z]\. ?[^\W\d_]+")
_BUSINESS_WORD = re.compile(
    r"['’]s\b|&|\b(?:hotel|inn|cafe|bar|grill|kitchen|restaurant|bistro|bakery|pizza|house|shop|store|salon"
    r"|club|resort|bank|group|inc|ltd|llc|co|and|the)\b",
    re.IGNORECASE,
)


def is_business_name(value: str) -> bool:
    """Return whether `value` is evidently a business's name, such as "Ann's Diner" or "The Copper Pot"."""
    return bool(_BUSINESS_WORD.search(value))


def is_person_name(value: str) -> bool:
    """Return whether `value` is evidently a reviewer's name, such as "Ann Smith", "Ugo P." or "Anonymous"."""
    words = value.lower().split()
    if not 0 < len(words) <= 3 or is_business_name(value):
        return False
    return (
        words[0] in _GIVEN_NAMES
        or words[-1] in _FAMILY_NAMES
        or bool(_ANONYMOUS_NAME.fullmatch(value) or _NAME_WITH_INITIAL.fullmatch(value))
    )
