"""Incremental, transactional loading of a result into a database."""
