"""The offline build of the packaged polarity lexicon."""
