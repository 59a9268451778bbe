"""Scoring of results against labelled data."""
