"""Record the term mapping of a result, so that it is stable across appends."""

import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import aggregate_by_key, with_columns

# A term is a triplet's feature or, if `implied` is true, the opinion of a triplet without feature or topic.
_TERM_KEY = ("group", "implied", "term")


def build_term_mapping(triplets: pa.Table) -> pa.Table:
    """Return the distinct terms in the output of `map_triplets`, with their `salient_feature`."""
    triplets = triplets.select(["group", "feature", "opinion", "topic", "term_feature", "salient_feature"])
    triplets = triplets.filter(pc.field("feature").is_valid() | pc.field("topic").is_null())
    is_implied = pc.is_null(triplets["feature"])
    terms = pc.coalesce(triplets["feature"], triplets["opinion"])
    features = pc.if_else(is_implied, triplets["salient_feature"], triplets["term_feature"])
    return deduplicate_terms(with_columns(triplets, implied=is_implied, term=terms, salient_feature=features))


def deduplicate_terms(terms: pa.Table) -> pa.Table:
    """Return the distinct rows of a term mapping."""
    return aggregate_by_key(terms, [*_TERM_KEY, "salient_feature"])
