"""The extraction methods: selection, loading and identification."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from opinionflow.errors import InputError
from opinionflow.mining.types import Extractor

METHODS = ("learned", "rules")
DEFAULT_METHOD = "learned"


@dataclass(frozen=True)
class Method:
    """An extraction method and, optionally, the user's own model for it.

    Attributes:
        name: "learned" or "rules".
        model: For "rules", the name or directory of a spaCy model.
        extractor: For "learned", a directory written by `python -m training`.

    Raises:
        InputError: `name` is unknown, or a model is given for the other method.
    """

    name: str = DEFAULT_METHOD
    model: str | None = None
    extractor: str | None = None

    def __post_init__(self) -> None:
        if self.name not in METHODS:
            raise InputError(f"Unknown method {self.name!r}: choose {' or '.join(METHODS)}.")
        if self.model is not None and self.name != "rules":
            raise InputError(f"--model {self.model} is a spaCy model, which only --method rules uses.")
        if self.extractor is not None and self.name != "learned":
            raise InputError(f"--extractor {self.extractor} is only for --method learned.")

    def load(self) -> Extractor:
        """Return the extractor, which is loaded once for each process."""
        return _load_extractor(self)

    def describe(self) -> dict[str, str]:
        """Return the identifiers of the model and code that facts depend on. May download the model."""
        if self.name == "rules":
            from opinionflow.mining.rules import spacy_model

            model = spacy_model.describe_model(self.model)
        else:
            from opinionflow.mining.learned import model as learned_model

            model = learned_model.describe_model(self.extractor)
        return {**model, "method": self.name, "code": _get_code_digest(self.name)}


def produce_same_facts(first: Mapping[str, str], second: Mapping[str, str]) -> bool:
    """Return whether two results of `Method.describe` are equal, ignoring the model's name."""
    return {**first, "name": ""} == {**second, "name": ""}


@lru_cache(maxsize=2)
def _load_extractor(method: Method) -> Extractor:
    if method.name == "rules":
        from opinionflow.mining.rules import extractor as rules

        return rules.load_extractor(method.model)
    from opinionflow.mining.learned import extractor as learned

    return learned.load_extractor(method.extractor)


@lru_cache(maxsize=2)
def _get_code_digest(method: str) -> str:
    from opinionflow.mining.code_digest import compute_code_digest

    return compute_code_digest(method)
