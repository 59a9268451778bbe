"""An in-memory model of the real reviews, which generates random exports and predicts the result."""

import csv
import io
import random
from itertools import count
from typing import NamedTuple

HEADERS = (
    ("review_id", "hotel", "date", "rating", "text"),
    ("Review ID", "Property", "Review date", "Stars", "Comment"),
    ("review_key", "hotel_nm", "date", "rating", "text"),
)
SHORT_TEXTS = ("Great app", "Good", "Bad bed")
_WORDS = """room bed breakfast service parking garden window kitchen shower street station market river
    bridge table chair coffee dinner music towel pillow carpet mirror balcony elevator"""


class Review(NamedTuple):
    review_id: str
    entity: str
    date: str
    rating: int
    text: str


class Operation(NamedTuple):
    content: str = ""  # a file to append, or else:
    forget_key: tuple = ()  # the entity and id of the review to forget
    id_prefix: str = ""  # the file must be refused without it
    name: str = "export-{}.csv"


class IdentityModel:
    """Each `OPERATIONS` method changes the model, and returns the `Operation` to apply to the result."""

    OPERATIONS = (
        "export_all",
        "rename_entity",
        "forget_review",
        "add_source",
        "add_store",
        "resubmit_records",
    )

    def __init__(self, seed):
        self._rng, self._numbers = random.Random(seed), count(1001)
        self._id_format = self._rng.choice(["{}", "R-{}", "f{}e3a9c1"])
        self._entities = ["Inn", "Ritz"]
        self._reviews, self._other_reviews, self._stores, self._files = [], [], [], []
        self._forgotten_ids = set()
        self.erased_words = []

    def generate_operations(self, operation_count):
        yield self.export_all()
        for _ in range(operation_count):
            yield getattr(self, self._rng.choice(self.OPERATIONS))()

    def list_expected_reviews(self):
        """List the reviews, with "" for a generated id."""
        remaining = [review for review in self._reviews if review.review_id not in self._forgotten_ids]
        return sorted([*remaining, *self._other_reviews, *(row for store in self._stores for row in store)])

    def export_all(self):
        """Export every review of the main source, with additions and edits, including forgotten reviews."""
        rng = self._rng
        for index in rng.sample(range(len(self._reviews)), min(2, len(self._reviews))):
            review = self._reviews[index]
            edits = ({"rating": rng.choice([1, 4])}, {"text": f"{review.text} Still the same."})
            self._reviews[index] = review._replace(**rng.choice(edits))
        for entity in self._entities:
            for _ in range(rng.randint(1, 2) if len(self._reviews) > 16 else 9):
                review_id = self._id_format.format(next(self._numbers))
                self._reviews.append(self._generate_review(review_id, entity, is_long=rng.random() < 0.7))
        suffix = rng.choice(["", ".0"]) if self._id_format == "{}" else ""
        rows = [review._replace(review_id=review.review_id + suffix) for review in self._reviews]
        malformed_rows = [(*row, "an extra field") for row in rng.sample(rows, 3)]
        return self._build_file(rng.choice(HEADERS), rows + malformed_rows)

    def rename_entity(self):
        old_name, new_name = self._entities.pop(0), f"Hotel {next(self._numbers)}"
        self._entities.append(new_name)
        for reviews in (self._reviews, self._other_reviews):
            reviews[:] = [row._replace(entity=new_name) if row.entity == old_name else row for row in reviews]
        return self.export_all()

    def forget_review(self):
        review = self._rng.choice(self._reviews)
        self._forgotten_ids.add(review.review_id)
        self.erased_words += [word for word in review.text.split() if word.startswith("Guest")]
        return Operation(forget_key=(review.entity, review.review_id))

    def add_source(self):
        """Export unrelated reviews with the ids of the main source."""
        originals = [review for review in self._reviews if review.review_id not in self._forgotten_ids]
        prefix, text = f"s{next(self._numbers)}:", "Lovely swimming pool, delightful cocktails, number {}"
        rows = [
            review._replace(date="2024-05-01", text=text.format(next(self._numbers)))
            for review in originals[:3]
        ]
        self._other_reviews += [row._replace(review_id=prefix + row.review_id) for row in rows]
        return Operation(_format_csv([HEADERS[0], *rows]), id_prefix=prefix)

    def add_store(self):
        """Export reviews without ids: those of a new store, or all those of a store that has grown."""
        if not self._stores or self._rng.random() < 0.5:
            self._stores.append([])
        store = self._rng.choice(self._stores) if all(self._stores) else self._stores[-1]
        store += [self._generate_review("", "Acme", is_long=index < 3) for index in range(8)]
        return self._build_file(("app", "published", "stars", "content"), [row[1:] for row in store])

    def resubmit_records(self):
        return Operation(self._rng.choice(self._files), name="copy-{}.csv")

    def _generate_review(self, review_id, entity, is_long):
        rng = self._rng
        nouns = " and the ".join(rng.sample(_WORDS.split(), 4))
        text = (
            f"Guest{next(self._numbers)} said that we liked the {nouns}."
            if is_long
            else rng.choice(SHORT_TEXTS)
        )
        return Review(review_id, entity, f"2024-03-1{rng.randint(3, 4)}", rng.choice([1, 4]), text)

    def _build_file(self, header, rows):
        self._files.append(_format_csv([header, *self._rng.sample(rows, len(rows))]))
        return Operation(self._files[-1])


def _format_csv(rows):
    stream = io.StringIO()
    csv.writer(stream).writerows(rows)
    return stream.getvalue()
