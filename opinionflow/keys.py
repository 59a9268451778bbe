"""Key columns shared by all tables."""

REVIEW_KEY = ("entity", "review_id")
PAIR_KEY = ("feature", "opinion", "negated")
