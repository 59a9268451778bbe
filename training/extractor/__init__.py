"""The recipe of the packaged extractor: a teacher labels raw reviews, and a small student learns from it."""
