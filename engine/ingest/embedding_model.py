"""Installs and removes the optional sentence-embedding model, which all shelves share."""

import shutil
from filecmp import cmpfiles
from pathlib import Path
from tempfile import TemporaryDirectory

lazy import huggingface_hub

from docentbot.engine.domain.errors import DocentError
from docentbot.engine.search.embeddings import MODEL_DIRECTORY
from docentbot.engine.search.sentence_encoder import (
    MODEL_FILENAME,
    TOKENIZER_FILENAME,
    SentenceEncoder,
)

EMBEDDINGS_NAME = "embeddings"
MODEL_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MODEL_MEGABYTES = 90
_REPOSITORY_PATHS = (TOKENIZER_FILENAME, f"onnx/{MODEL_FILENAME}")


def is_model_installed(root: Path) -> bool:
    """Return whether the model is installed beside the shelves in `root`."""
    return (root / MODEL_DIRECTORY / MODEL_FILENAME).exists()


def install_model(root: Path, source_directory: Path | None) -> None:
    """Download the model into `root`, or copy it from a clone in `source_directory`.

    The vector cache is retained if the same model is already installed.
    """
    with TemporaryDirectory(dir=root, prefix=f"{MODEL_DIRECTORY}-") as temp_directory:
        staged_directory = Path(temp_directory, "model")
        staged_directory.mkdir()
        try:
            for path in _REPOSITORY_PATHS:
                shutil.copy(
                    source_directory / path
                    if source_directory
                    else huggingface_hub.hf_hub_download(MODEL_REPOSITORY, path),
                    staged_directory,
                )
            SentenceEncoder(staged_directory).encode_text("test")
        except Exception as error:  # the three libraries' errors share no other base class
            raise DocentError(
                f"Could not load the model from {source_directory or 'Hugging Face'}: {error}"
            ) from error
        filenames = [MODEL_FILENAME, TOKENIZER_FILENAME]
        if cmpfiles(staged_directory, root / MODEL_DIRECTORY, filenames, False)[0] != filenames:
            delete_model(root)
            staged_directory.rename(root / MODEL_DIRECTORY)


def delete_model(root: Path) -> None:
    """Delete the model and the vector cache in `root`."""
    shutil.rmtree(root / MODEL_DIRECTORY, ignore_errors=True)
