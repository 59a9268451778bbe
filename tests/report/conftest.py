from pathlib import Path

import pytest

import opinionflow
from tests.report.synthetic_results import copy_results, mine_synthetic_reviews


@pytest.fixture(scope="session")
def hotel_results(tmp_path_factory):
    """Return a result of `--method rules`."""
    return mine_synthetic_reviews(tmp_path_factory.mktemp("hotels"), keep=["brand", "app_version"])


@pytest.fixture(scope="session")
def grouped_results(tmp_path_factory):
    return mine_synthetic_reviews(tmp_path_factory.mktemp("cities"), group="city")


@pytest.fixture(scope="session")
def demo_results(tmp_path_factory):
    """Return a result of the default method, which has topics and requests."""
    reviews_path = Path(__file__).parents[2] / "examples" / "reviews.csv"
    return opinionflow.run(reviews_path, tmp_path_factory.mktemp("demo"), workers=1)


@pytest.fixture(scope="session")
def format_1_results():
    return opinionflow.open(Path(__file__).parents[1] / "results" / "format-1" / "result")


@pytest.fixture
def text_only_results(hotel_results, tmp_path):
    """Return a result without entities, dates, ratings or versions."""
    null_transforms = dict.fromkeys(("date", "rating", "rating_scale", "app_version"), lambda value: None)
    results = copy_results(hotel_results, tmp_path / "text-only", entity=lambda name: "", **null_transforms)
    results.typed_manifest.table_paths["rejects"].clear()
    return results
