"""`docent library add embeddings`, with a fake encoder in place of the model's runtime."""

import numpy as np
import pytest
from typer.testing import CliRunner

from docentbot.bot.commands.library import app
from docentbot.engine import Curator
from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.domain.item_filter import ItemFilter
from docentbot.engine.ingest.shelf_manager import ShelfManager
from docentbot.engine.search.sentence_encoder import SentenceEncoder

SUMMARIES = {"a": "A clerk.", "b": "A farmer.", "c": "A sailor.", "d": "A judge."}


@pytest.fixture
def model_directory(tmp_path):
    """Return a directory with the layout of the model's repository, and invalid files."""
    (tmp_path / "model/onnx").mkdir(parents=True)
    for name in ("tokenizer.json", "onnx/model.onnx"):
        (tmp_path / "model" / name).write_text("invalid")
    return str(tmp_path / "model")


def run_library(*arguments):
    return CliRunner().invoke(app, arguments)


def test_add_list_and_remove(tmp_path, model_directory, monkeypatch):
    encoded_texts = []

    def encode_text(_, text):
        encoded_texts.append(text)
        return np.eye(2, dtype=np.float32)[int("sailor" in text or "ocean" in text)]

    def get_first_id():
        curator = Curator.open(tmp_path / "home", "town")
        return curator.picks([], item_filter=ItemFilter(text="the ocean"))[0].item.id

    monkeypatch.setattr(SentenceEncoder, "__init__", lambda *_: None)
    monkeypatch.setattr(SentenceEncoder, "encode_text", encode_text)
    shelf_manager = ShelfManager(tmp_path / "home")
    records = [ItemRecord(id, f"Quorl {id}", summary=text) for id, text in SUMMARIES.items()]
    shelf_manager.create_shelf("town", "title", [Dataset(records)])

    assert run_library("add", "embeddings", "--from", model_directory).exit_code == 0
    assert "all-MiniLM-L6-v2" in run_library("list").output
    assert get_first_id() == "c"

    encoded_texts.clear()
    shelf_manager.rebuild_shelf("town")
    assert encoded_texts == []

    assert run_library("remove", "embeddings").exit_code == 0
    assert "all-MiniLM-L6-v2" not in run_library("list").output
    assert get_first_id() != "c"


def test_invalid_model_is_not_installed(tmp_path, model_directory):
    result = run_library("add", "embeddings", "--from", model_directory)
    assert "Could not load the model" in str(result.exception)
    assert list((tmp_path / "home/shelves").iterdir()) == []
