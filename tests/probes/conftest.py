import json
import random

import pytest

from tests.tiny_models import save_roberta

SUBJECTS = ["A dog", "the cat", "Maria", "I", "NASA", "Two men", "3 birds", "İlker", '"Someone"']
VERBS = {"entailment": "is asleep", "neutral": "is here", "contradiction": "is running"}


@pytest.fixture(scope="session")
def corpus():
    """180 rows whose label can be read from the hypothesis's verb, three to a premise."""
    chance = random.Random(0)
    return [
        {
            "premise": f"Scene {n} shows {'a very ' * chance.randrange(4)}quiet Maria.",
            "hypothesis": f"{chance.choice(SUBJECTS)} {verb}.",
            "label": label,
        }
        for n in range(60)
        for label, verb in VERBS.items()
    ]


@pytest.fixture
def save(tmp_path):
    def write(rows, name="data.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return tmp_path / name

    return write


@pytest.fixture
def data(save, corpus):
    return save(corpus)


@pytest.fixture(scope="session")
def texts(corpus):
    return [f"It is not true that it is false that {' '.join(row.values())}" for row in corpus]


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, texts):
    return save_roberta(tmp_path_factory.mktemp("tiny"), texts)


@pytest.fixture(autouse=True)
def journals(tmp_path, monkeypatch):
    """Keep unfinished predictions out of the real cache."""
    monkeypatch.setattr("huggingface_hub.cached_assets_path", lambda *_: tmp_path / "journals")
    return tmp_path / "journals"
