"""Discover the salient features of a corpus from the statistics of its terms."""
