"""Map terms and opinions to salient features."""

from opinionflow.mining.mapping.feature_list import (
    FeatureList,
    FeatureListSource,
    parse_feature_list,
    read_feature_list,
)
from opinionflow.mining.mapping.terms import map_terms
from opinionflow.mining.mapping.triplets import map_salient_features

__all__ = [
    "FeatureList",
    "FeatureListSource",
    "map_salient_features",
    "map_terms",
    "parse_feature_list",
    "read_feature_list",
]
