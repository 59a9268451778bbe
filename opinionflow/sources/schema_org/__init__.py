"""Extraction of schema.org reviews from HTML."""
