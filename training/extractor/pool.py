"""The pool: the passages that the teacher labels for the student."""

import multiprocessing
import random
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import batched
from pathlib import Path
from typing import NamedTuple

from opinionflow.errors import InputError
from training.extractor.augmentation import perturb_passage, substitute_spans
from training.extractor.corpus import Corpus
from training.extractor.datasets import Row, read_exclusions, read_labelled_sets, read_rows
from training.extractor.exclusion import ExclusionIndex
from training.extractor.passages import split_sentences, split_words
from training.extractor.schema import STUDENT_CONVENTIONS

_ROWS_PER_TASK = 4000
# Perturbed copies of each passage, on average. Domains with little text get more.
PERTURBED_COPIES = {"apps": 2.5, "services": 1.2, "airlines": 1.0, "employers": 1.0, "laptops": 1.0}
OTHER_PERTURBED_COPIES = 0.12
# The share of a domain's passages that is also labelled in a public set's convention.
PUBLIC_CONVENTION_SHARES = {
    "amazon": {"dmaste": 1.0, "semeval": 0.2},
    "hotels": {"oats": 0.7},
    "laptops": {"semeval": 1.0, "dmaste": 1.0},
    "products": {"dmaste": 0.7, "semeval": 0.12},
    "restaurants": {"semeval": 0.7},
}
_SENTENCE_CONVENTIONS = frozenset({"oats", "semeval"})  # their sets hold single sentences
LABELLED_COPIES = 2
SUBSTITUTED_COPIES = {"default": 5, "dmaste": 8, "oats": 6, "semeval": 20}
INVENTED_COPIES = 30  # the sets named "invented*" hold constructions that raw reviews rarely show
# The reviews of each domain that self-training uses: few, because a CPU learns from few.
SAMPLED_REVIEWS = {
    "apps": 16_000,
    "amazon": 12_000,
    "products": 9000,
    "restaurants": 6000,
    "services": 4000,
    "hotels": 3500,
    "employers": 1500,
    "laptops": 1300,
    "airlines": 1200,
    "rentals": 1000,
    "cars": 600,
}
OTHER_SAMPLED_REVIEWS = 5000


class _Task(NamedTuple):
    name: str  # a domain, or a labelled set
    convention: str | None  # None for unlabelled reviews
    rows: list[Row]
    perturbed_copies: float = 0


def build_pool(data_directory: Path, seed: int, worker_count: int) -> Corpus:
    """Return the passages of all training texts and their variants, less the excluded ones."""
    tasks = [
        _Task(labelled_set.name, labelled_set.convention, labelled_set.rows)
        for labelled_set in read_labelled_sets(data_directory, "train")
        if labelled_set.convention in STUDENT_CONVENTIONS
    ]
    for path in sorted(data_directory.glob("unlabelled/*.jsonl")):
        domain = _get_domain(path)
        copies = PERTURBED_COPIES.get(domain, OTHER_PERTURBED_COPIES)
        tasks += [
            _Task(domain, None, list(rows), copies)
            for rows in batched(read_rows(path), _ROWS_PER_TASK, strict=False)
        ]
    seeds = [f"{seed} {index}" for index in range(len(tasks))]
    if worker_count == 1:
        run_task = partial(_run_task, read_exclusions(data_directory))
        return Corpus.concatenate(list(map(run_task, tasks, seeds, strict=True)))
    with ProcessPoolExecutor(worker_count, multiprocessing.get_context("spawn")) as executor:
        return Corpus.concatenate(list(executor.map(partial(_run_in_worker, data_directory), tasks, seeds)))


def sample_pool(data_directory: Path, seed: int) -> Corpus:
    """Return the passages of a sample of each domain's reviews, less the excluded ones."""
    rng, exclusions = random.Random(seed), read_exclusions(data_directory)
    reviews: dict[str, list[Row]] = defaultdict(list)
    for path in sorted(data_directory.glob("unlabelled/*.jsonl")):
        reviews[_get_domain(path)] += read_rows(path)
    if not reviews:
        raise InputError(f"--teachers needs reviews, and {data_directory} has no unlabelled/*.jsonl.")
    parts = []
    for domain, rows in reviews.items():
        sample = rng.sample(rows, min(len(rows), SAMPLED_REVIEWS.get(domain, OTHER_SAMPLED_REVIEWS)))
        task = _Task(domain, None, sample, OTHER_PERTURBED_COPIES)
        parts.append(_run_task(exclusions, task, f"{seed} {domain}"))
    return Corpus.concatenate(parts)


def _get_domain(path: Path) -> str:
    return path.stem.split("-")[0]


_read_cached_exclusions = cache(read_exclusions)


def _run_in_worker(data_directory: Path, task: _Task, seed: str) -> Corpus:
    return _run_task(_read_cached_exclusions(data_directory), task, seed)


def _run_task(exclusions: ExclusionIndex, task: _Task, seed: str) -> Corpus:
    rng = random.Random(seed)
    originals = [words for row in task.rows for words in split_words(row["text"]) if words not in exclusions]
    if task.convention is None:
        passages = [(words, "default") for words in originals]
        variants = _vary_reviews(task, originals, rng)
    else:
        passages = [(words, task.convention) for words in originals * LABELLED_COPIES]
        copy_count = (
            INVENTED_COPIES if task.name.startswith("invented") else SUBSTITUTED_COPIES[task.convention]
        )
        variants = (
            (words, task.convention) for words in substitute_spans(task.rows, exclusions, copy_count, rng)
        )
    return Corpus.from_passages(passages + [variant for variant in variants if variant[0] not in exclusions])


def _vary_reviews(
    task: _Task, passages: list[list[str]], rng: random.Random
) -> Iterator[tuple[list[str], str]]:
    for words in passages:
        for _ in range(int(task.perturbed_copies + rng.random())):
            yield from ((variant, "default") for variant in perturb_passage(words, rng))
        for convention, share in PUBLIC_CONVENTION_SHARES.get(task.name, {}).items():
            if rng.random() < share:
                parts = split_sentences(words) if convention in _SENTENCE_CONVENTIONS else [words]
                yield from ((part, convention) for part in parts)
