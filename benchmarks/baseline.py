"""Run one process of the baseline, which only parses reviews with unmodified spaCy.

Usage: python baseline.py MODEL TEXTS.jsonl
"""

import json
import sys

import spacy


def main(model_path: str, texts_path: str) -> None:
    """Parse each JSON string in `texts_path` with the spaCy model at `model_path`."""
    nlp = spacy.load(model_path, exclude=["ner"])
    with open(texts_path, encoding="utf-8") as lines:
        for _ in nlp.pipe(map(json.loads, lines), batch_size=16):
            pass


if __name__ == "__main__":
    main(*sys.argv[1:])
