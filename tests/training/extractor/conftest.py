import importlib.util
import json
from pathlib import Path

import pytest

# PyTorch is needed only for training, and is not among the package's requirements.
if importlib.util.find_spec("torch") is None:
    paths = Path(__file__).parent.glob("test_*.py")
    collect_ignore = [path.name for path in paths if "pytest.mark.training" in path.read_text()]
else:
    import torch

    torch.set_num_threads(1)  # threads make tiny networks far slower on a busy machine

FEATURES = ["kettle", "lid", "spout", "handle", "cord", "base"]
OPINIONS = {"zesty": 2, "sleek": 2, "grotty": -2, "wonky": -2}


def build_row(feature, opinion):
    text = f"The {feature} is {opinion}."
    triplet = {
        "feature": [4, 4 + len(feature)],
        "opinion": [len(text) - 1 - len(opinion), len(text) - 1],
        "sentiment": "positive" if OPINIONS[opinion] > 0 else "negative",
        "score": OPINIONS[opinion],
        "topic": "design",
        "request": False,
    }
    return {"text": text, "triplets": [triplet]}


@pytest.fixture
def data_directory(tmp_path):
    rows = [build_row(feature, opinion) for feature in FEATURES for opinion in OPINIONS]
    files = {
        "labelled/default/kettles.train.jsonl": rows,
        "labelled/default/kettles.dev.jsonl": [build_row("lid", "wonky"), build_row("cord", "zesty")],
        "unlabelled/products-kettles.jsonl": [{"text": "Our handle is grotty."}, {"text": "Top secret!"}],
        "excluded/secrets.jsonl": [{"text": "top secret"}],
    }
    for name, content in files.items():
        path = tmp_path / "data" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(row) + "\n" for row in content))
    return tmp_path / "data"


@pytest.fixture
def student():
    """A tiny three-layer student with random weights."""
    from training.extractor.settings import StudentConfig
    from training.extractor.student import Student

    torch.manual_seed(0)
    network = Student(
        StudentConfig(16, 16, 16, 3, 32, 32, 8, 101), sorted([*FEATURES, *OPINIONS, "the", "is"])
    )
    for table in network.parameters(recurse=False):
        table.data.normal_(0, 0.4)
    network.heads.distance_bias.data.normal_()
    return network.eval()


@pytest.fixture
def encoder_directory(tmp_path):
    """A tiny, untrained RoBERTa whose word pieces are bytes."""
    import transformers
    from tokenizers.pre_tokenizers import ByteLevel

    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    transformers.RobertaTokenizer({piece: row for row, piece in enumerate(pieces)}, []).save_pretrained(
        tmp_path / "encoder"
    )
    transformers.set_seed(0)
    config = transformers.RobertaConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
    )
    transformers.RobertaModel(config).save_pretrained(tmp_path / "encoder")
    return tmp_path / "encoder"
