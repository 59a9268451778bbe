"""Append crawled reviews to a JSON Lines file, without duplicates and with a unique id for each."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from opinionflow.errors import InputError, OpinionflowError
from opinionflow.sources.schema_org.items import PageReview


class ReviewWriter:
    """An append-only writer of the crawler's output file.

    Raises:
        InputError: `path` is not writable, is non-empty while `append` is false, or contains a line
            that is not a crawled review.
    """

    def __init__(self, path: Path, append: bool) -> None:
        self._path = path
        self._content_hashes: dict[tuple[str, str], str] = {}  # by (entity, review_id)
        try:
            if path.exists() and path.stat().st_size:
                if not append and path.is_file():
                    raise InputError(f"{path} exists. Use another --output, or --append to add to it.")
                self._index_existing_reviews()
            # Detect an unwritable path before the first request.
            path.parent.mkdir(parents=True, exist_ok=True)
            path.open("ab").close()
        except OSError as error:
            raise InputError(f"Cannot write to {path}: {error.strerror}.") from None

    def _index_existing_reviews(self) -> None:
        with self._path.open("rb+") as file:
            for line_number, line in enumerate(file, 1):
                try:
                    if line.strip():
                        row = json.loads(line)
                        self._content_hashes[row.get("entity", ""), row["review_id"]] = _hash_content(row)
                except ValueError, KeyError, AttributeError, TypeError:
                    raise InputError(
                        f"Line {line_number} of {self._path} is not a crawled review. "
                        "Remove the line, or use another --output."
                    ) from None
            if not line.endswith(b"\n"):
                file.write(b"\n")

    def write_new_reviews(self, reviews: Iterable[PageReview]) -> int:
        """Append those of one page's `reviews` that are not yet in the file, and return their count."""
        lines = []
        occurrence_counts: Counter[tuple[str, str]] = Counter()
        for fields, author in reviews:
            entity, review_id = fields.get("entity", ""), fields.get("review_id")
            content_hash = _hash_content(fields)
            # Reusing an id for different content would make `run` reject the earlier review as superseded.
            if not review_id or self._content_hashes.get((entity, review_id), content_hash) != content_hash:
                occurrence_counts[author, content_hash] += 1
                review_id = _hash_json([author, content_hash, occurrence_counts[author, content_hash]])
            if (entity, review_id) not in self._content_hashes:
                self._content_hashes[entity, review_id] = content_hash
                row = {"review_id": "", **fields} | {"review_id": review_id}
                lines.append(json.dumps(row, ensure_ascii=False) + "\n")
        try:
            with self._path.open("ab") as file:
                file.write("".join(lines).encode())
        except OSError as error:
            raise OpinionflowError(f"Cannot write to {self._path}: {error.strerror}.") from None
        return len(lines)


def _hash_content(fields: dict[str, str]) -> str:
    return _hash_json(sorted(field for field in fields.items() if field[0] not in ("review_id", "url")))


def _hash_json(value: object) -> str:
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=8).hexdigest()
