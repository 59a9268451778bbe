"""A file-based shuffle: rows are written to spill files, and Beam shuffles only their paths."""
