"""Static phrase embeddings, for comparing terms and opinions by meaning."""

from opinionflow.mining.embeddings.tokenizer import correct_spelling, get_frequency_rank
from opinionflow.mining.embeddings.vectors import embed_phrases

__all__ = ["correct_spelling", "embed_phrases", "get_frequency_rank"]
