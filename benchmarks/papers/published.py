"""Results published in the two papers. They are only displayed, and no computation depends on them."""

# The polarity paper.
REVIEW_COUNT = 259_000
FEATURE_COUNT = 33
TOP_FEATURES = [  # Table 3
    ("room", 121_746.99),
    ("staff", 42_441.89),
    ("location", 29_345.32),
    ("breakfast", 27_080.25),
    ("place", 20_684.92),
    ("service", 19_001.75),
    ("bathroom", 17_471.16),
    ("restaurant", 15_459.13),
    ("area", 12_334.79),
    ("view", 11_247.15),
]
SURVEYED_FEATURES = [  # footnote 6
    *(feature for feature, _ in TOP_FEATURES),
    *("desk", "shower", "bed", "pool", "city", "internet", "reception", "rate", "parking"),
]
EXAMPLE_SENTENCE = "small and charming hotel with all the benefits of a big one"
WORD_POLARITIES = [("small", 0.0, 0.375), ("charming", 0.875, 0.0), ("big", 0.25, 0.125)]  # Table 4
SURVEY_STATISTICS = {  # Section 4.2, which does not specify the categories of its kappa
    "kappa over the five answers": 0.65,
    "kappa over their signs": 0.65,
    "positive": 0.576,
    "negative": 0.142,
    "not available": 0.282,
}
CURVE_DESCRIPTIONS = {"recall": "above 0.83 at 0.3", "sign_precision": "above 0.85 at 0.2, and 0.93 from 0.4"}
# Table 5: the minimum, mean, median and maximum over the human raters, then the authors' system.
COSINES = {"A": (0.66, 0.89, 0.89, 0.97, 0.82), "B": (0.68, 0.84, 0.86, 0.96, 0.82)}

# The reliability paper.
TRIPLETS = [  # Table 1
    ("player", "enough, very", "good, nice"),
    ("camera", "much, very, pretty", "worse, easy, great, good"),
    ("screen", "pretty, barely, fairly, very", "solid, visible, responsive, receptive, good"),
    ("software", "rather, definitely, not", "easy, slow, flimsy, limited, seamless"),
]
PAIR_SCORES = [  # precision, recall and F1: section 4.1, then Table 2
    ("paper: all documents", 79.33, 70.67, 74.75),
    ("paper: Nokia", 66.67, 71.84, 69.15),
    ("paper: AT&T", 73.68, 72.91, 73.29),
    ("paper: LG", 62.19, 60.71, 61.44),
    ("paper: BlackBerry", 72.41, 71.18, 71.78),
    ("paper: those four", 68.50, 69.30, 68.90),
]
TOP_PAIRS = [  # Table 3
    ("phone", "thin", 1.0),
    ("phone", "feature", 0.9936),
    ("phone", "great", 0.9917),
    ("phone", "good", 0.9911),
    ("phone", "easy", 0.9697),
]
EXAMPLE_PAIRS = [  # Table 4
    ("phone", "thin", 1.0),
    ("os", "tricky", 0.3955),
    ("screen", "large", 0.3437),
    ("feature", "unlock", 0.3263),
    ("camera", "mp", 0.2575),
    ("quality", "good", 0.2328),
    ("battery", "bad", 0.2230),
    ("keyboard", "great", 0.2170),
    ("problem", "indicator", 0.2036),
    ("picture", "good", 0.1562),
]
AUTHORITIES = [1.0, 0.6772, 0.6752, 0.6509, 0.6491]  # Table 5
