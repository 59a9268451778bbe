"""The networks' conventions and heads, and the heads' layout in a target array."""

from itertools import accumulate

from opinionflow.mining.learned.schema import DEFAULT_CONVENTION, GRADES, SENTIMENTS, Tag
from opinionflow.mining.types import TOPICS

# Labelled sets mark spans by different conventions, so each network takes the convention as an input.
STUDENT_CONVENTIONS = (DEFAULT_CONVENTION, "dmaste", "oats", "semeval")
CONVENTIONS = (*STUDENT_CONVENTIONS, "acos", "memd", "opener")

# Class counts. Token heads apply to every token, and opinion heads only to the tokens of an opinion.
TOKEN_HEADS = {"opinion": 3, "feature": 3, "pos": len(Tag)}
OPINION_HEADS = {"sentiment": len(SENTIMENTS), "grade": len(GRADES), "request": 2, "topic": len(TOPICS)}
HEADS = TOKEN_HEADS | OPINION_HEADS
HEAD_SLICES = {
    name: slice(end - size, end)
    for (name, size), end in zip(HEADS.items(), accumulate(HEADS.values()), strict=True)
}
CLASS_COUNT = sum(HEADS.values())
OPINION_CLASSES = slice(sum(TOKEN_HEADS.values()), CLASS_COUNT)
LOSS_WEIGHTS = {
    "opinion": 1.0,
    "feature": 1.0,
    "pos": 0.2,
    "sentiment": 1.0,
    "grade": 0.5,
    "request": 0.5,
    "topic": 0.5,
    "link": 0.75,
}
