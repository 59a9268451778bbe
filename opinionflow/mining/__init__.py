"""The method, as plain functions."""
