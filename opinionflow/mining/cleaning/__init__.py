"""Text preprocessing: markup removal, sentence boundary repair and noise filters."""

from opinionflow.mining.cleaning.markup import clean_with_offsets

__all__ = ["clean_with_offsets"]
