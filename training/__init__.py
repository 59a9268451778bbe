"""Training of the learned extractor. Run `python -m training --help`; see docs/training.md."""
