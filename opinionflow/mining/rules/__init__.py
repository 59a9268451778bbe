"""The papers' extractor: rules on a dependency parse."""
