"""Aggregation of per-review facts into salient features, polarities and summaries."""
