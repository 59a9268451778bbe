"""Parsing of cell values into typed record fields."""
