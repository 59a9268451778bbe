"""The offline build of the static embeddings: `python -m training.embeddings DATA`."""
