"""Public transforms that run `opinionflow.analyze` in a user's pipeline."""

from typing import Any

import apache_beam as beam

from opinionflow.analysis import Analysis, analyze
from opinionflow.mining.mapping import FeatureList, FeatureListSource, read_feature_list
from opinionflow.mining.methods import DEFAULT_METHOD, Method


class Analyze(beam.PTransform):
    """Map a text to its `Analysis`, or `(key, text)` to `(key, Analysis)`. Each worker loads the model once.

    Args:
        method: The extraction method, or its name.
        features: The feature list to map triplets to, as `opinionflow.analyze` accepts it.

    Raises:
        InputError: `method` or `features` is invalid.
    """

    def __init__(
        self, *, method: str | Method = DEFAULT_METHOD, features: FeatureListSource | None = None
    ) -> None:
        self.method = Method(method) if isinstance(method, str) else method
        # Read the list on the driver, since the workers may have no access to the file.
        self.features = None if features is None else read_feature_list(features)

    def expand(self, reviews: beam.PCollection) -> beam.PCollection:
        return reviews | beam.Map(_analyze_review, self.method, self.features)


class Triplets(beam.PTransform):
    """Map an `Analysis` to each `Triplet`, or `(key, Analysis)` to each `(key, Triplet)`."""

    def expand(self, analyses: beam.PCollection) -> beam.PCollection:
        return analyses | beam.FlatMap(_list_triplets)


def _analyze_review(review: Any, method: Method, features: FeatureList | None) -> Any:
    match review:
        case (key, text):
            return key, analyze([text], method=method, features=features)[0]
    return analyze([review], method=method, features=features)[0]


def _list_triplets(element: Any) -> list[Any]:
    if isinstance(element, Analysis):
        return list(element.triplets)
    key, analysis = element
    return [(key, triplet) for triplet in analysis.triplets]
