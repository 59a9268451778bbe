"""Distinguish id collisions, where unrelated reviews have the same id, from edits."""

import re

from msgspec import Struct, field

from opinionflow.mining.cleaning.stop_words import STOP_WORDS
from opinionflow.records.keys import SEQUENTIAL_ID_PATTERN

MAX_SAMPLE_SIZE = 10
_WORD_PATTERN = re.compile(r"\w+")
_EDIT_MARKER = re.compile(r"^\W*(?:edit|update)d?\b\W*?[:(\-–\d]", re.IGNORECASE | re.MULTILINE)
_MIN_SYSTEMATIC_COUNT, _MIN_SYSTEMATIC_SHARE = 5, 0.8
_MAX_SHORT_WORD_COUNT = 5


class IdMatches(Struct, frozen=True, kw_only=True):
    """The records of one input file whose id another record has too."""

    match_count: int = 0  # excludes known records
    collision_count: int = 0  # the other record has an unrelated text
    unrated_count: int = 0  # collisions in which only the other record has a rating, as with a reply
    sample_ids: list[str] = field(default_factory=list)  # the smallest ids that collide

    def __add__(self, other: IdMatches) -> IdMatches:
        return IdMatches(
            match_count=self.match_count + other.match_count,
            collision_count=self.collision_count + other.collision_count,
            unrated_count=self.unrated_count + other.unrated_count,
            sample_ids=sorted({*self.sample_ids, *other.sample_ids})[:MAX_SAMPLE_SIZE],
        )

    def are_collisions(self, id_count: int, known_count: int, is_new_source: bool = False) -> bool:
        """Return whether the unrelated texts are too systematic to be reviews that were rewritten.

        Args:
            id_count: The file's records that have an id.
            known_count: The file's records that equal a stored one.
            is_new_source: Whether the file's header is new to a result that has another one.
        """
        collision_count, match_count = self.collision_count, self.match_count + known_count
        if 2 * self.unrated_count > id_count:
            return True
        if 2 * collision_count <= match_count:
            return False
        are_sequential = all(re.match(SEQUENTIAL_ID_PATTERN, review_id) for review_id in self.sample_ids)
        if is_new_source and are_sequential:
            return True
        if collision_count < 2:
            return False
        if 2 * collision_count > id_count:
            return True
        # A feed of mostly new reviews can have a few rewrites, with scattered or random ids.
        if not are_sequential:
            return False
        if collision_count >= max(_MIN_SYSTEMATIC_COUNT, _MIN_SYSTEMATIC_SHARE * match_count):
            return True
        if collision_count >= MAX_SAMPLE_SIZE:
            return False
        numbers = [int(re.sub(r"\D", "", review_id)) for review_id in self.sample_ids]
        return max(numbers) - min(numbers) < 2 * collision_count


def are_unrelated(first_text: str, second_text: str) -> bool:
    """Return whether the texts share too few content words to be versions, and have no edit marker."""
    first_words, second_words = (
        set(_WORD_PATTERN.findall(text.lower())) - STOP_WORDS for text in (first_text, second_text)
    )
    word_count = min(len(first_words), len(second_words))
    # Unrelated reviews of one entity can share half of their words, but so does a short edited text.
    min_shared_fraction = 1 / 2 if word_count <= _MAX_SHORT_WORD_COUNT else 2 / 3
    if len(first_words & second_words) >= min_shared_fraction * word_count:
        return False
    return not _EDIT_MARKER.search(f"{first_text}\n{second_text}")
