"""Build the packaged embeddings by pruning, truncating and quantizing a model2vec model."""

import argparse
import json
import tarfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file

from opinionflow.mining.embeddings.tokenizer import PIECE_PREFIX, VOCABULARY_PATH, split_words
from opinionflow.mining.embeddings.vectors import VECTORS_PATH

_MODEL = "minishlab/potion-base-32M"
_REVISION = "1e5a03f8eeb2c98b928fbbd846f22f816360919f"
_DIMENSIONS = 128  # the model's axes are principal components, so the first ones suffice
_WORD_COUNT = 30_000


def read_review_texts(archive_path: Path) -> Iterator[str]:
    """Yield the `text` of each record in a tar archive of JSON Lines files."""
    with tarfile.open(archive_path, "r|*") as archive:
        for member in archive:
            if member.name.endswith(".jsonl") and (file := archive.extractfile(member)):
                yield from (json.loads(line)["text"] for line in file)


def select_tokens(tokens: Iterable[str], word_counts: Mapping[str, int], word_count: int) -> list[str]:
    """Select the `word_count` most frequent words, every single character, and every ASCII word piece."""
    usable = [token for token in tokens if split_words(token) == [token.removeprefix(PIECE_PREFIX)]]
    words = [token for token in usable if not token.startswith(PIECE_PREFIX)]
    words.sort(key=lambda word: -word_counts.get(word, 0))
    characters = [word for word in words[word_count:] if len(word) == 1]
    return [*words[:word_count], *characters, *(token for token in usable if token.startswith(PIECE_PREFIX))]


def quantize_vectors(vectors: NDArray[np.float32]) -> NDArray[np.void]:
    """Return the int8 `direction` and the float32 `scale` of each row of `vectors`."""
    records = np.zeros(len(vectors), [("direction", np.int8, vectors.shape[1]), ("scale", "<f4")])
    records["scale"] = np.abs(vectors).max(axis=1) / 127
    records["direction"] = np.rint(vectors / records["scale"][:, None])
    return records


def main() -> None:
    parser = argparse.ArgumentParser(prog=f"python -m {__package__}", description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that contains raw-reviews.tar.bz2")
    word_counts: Counter[str] = Counter()
    for text in read_review_texts(parser.parse_args().data / "raw-reviews.tar.bz2"):
        word_counts.update(split_words(text))
    tokenizer_path, weights_path = (
        hf_hub_download(_MODEL, name, revision=_REVISION) for name in ("tokenizer.json", "model.safetensors")
    )
    token_ids = json.loads(Path(tokenizer_path).read_bytes())["model"]["vocab"]
    tokens = select_tokens(token_ids, word_counts, _WORD_COUNT)
    vectors = load_file(weights_path)["embeddings"][[token_ids[token] for token in tokens], :_DIMENSIONS]
    VOCABULARY_PATH.write_text("\n".join(tokens) + "\n", encoding="ascii", newline="\n")
    np.save(VECTORS_PATH, quantize_vectors(vectors))
    print(f"Wrote {len(tokens):,} tokens of {_DIMENSIONS} dimensions to {VECTORS_PATH.parent}.")


if __name__ == "__main__":
    main()
