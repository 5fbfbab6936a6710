"""Runs the optional sentence-embedding model."""

from pathlib import Path

import numpy as np
lazy import tokenizers
lazy import tract

from docentbot.engine.domain.arrays import Floats
from docentbot.engine.models.array_ops import normalize_rows

MODEL_FILENAME = "model.onnx"
TOKENIZER_FILENAME = "tokenizer.json"
# The model was trained on texts of at most this length.
MAX_TOKEN_COUNT = 128


class SentenceEncoder:
    """A BERT-style ONNX model with mean pooling. Thread-safe."""

    def __init__(self, directory: Path) -> None:
        """Load the model and its tokenizer from `directory`."""
        self._tokenizer = tokenizers.Tokenizer.from_file(directory / TOKENIZER_FILENAME).compile()
        model = tract.onnx().load(directory / MODEL_FILENAME)
        for input_index in range(model.input_count()):
            model.set_input_fact(input_index, "1,sequence_length,i64")
        model.set_output_fact(0, None)
        self._runnable = model.into_model().into_runnable()

    def encode_text(self, text: str) -> Floats:
        """Return the unit vector of the first `MAX_TOKEN_COUNT` tokens of `text`."""
        encoding = self._tokenizer.encode(
            text, padding=None, truncation=tokenizers.Truncation(MAX_TOKEN_COUNT)
        )
        token_ids = np.array([encoding.ids], dtype=np.int64)
        # The other inputs are the attention mask and the segment ids.
        outputs = self._runnable.run([token_ids, np.ones_like(token_ids), np.zeros_like(token_ids)])
        return normalize_rows(outputs[0].to_numpy()[0].mean(axis=0))
