"""Compare opinionflow with the results that the two papers publish."""
