"""The learned extractor: a small distilled network that reads a review in one pass."""
