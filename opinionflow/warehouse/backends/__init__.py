"""One module for each supported database."""
