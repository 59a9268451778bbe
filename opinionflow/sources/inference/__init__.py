"""Schema inference: the role, date order and rating scale of each input column."""
