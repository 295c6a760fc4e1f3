"""From text to a vector of length 1: an ONNX sentence model, with mean pooling."""

import functools
import json
from typing import Any

import numpy as np
import onnxruntime
import tokenizers
from numpy.typing import NDArray

from rainman_core.search.semantic.choice import Choice, Unavailable, why_unusable
from rainman_core.system import files
from rainman_core.system.untyped import encodable

Vector = NDArray[np.float32]

MAX_TOKENS = 256
_MAX_CHARACTERS = 16 * MAX_TOKENS


class Encoder:
    def __init__(self, choice: Choice) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        self._tokenizer = _load_tokenizer(choice.tokenizer)
        self._session = onnxruntime.InferenceSession(
            choice.network, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [entry.name for entry in self._session.get_inputs()]

    def encode(self, text: str) -> Vector:
        """One text at a time: in a quantized model, a batch's texts change each other's vectors."""
        text = encodable(text[:_MAX_CHARACTERS])
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        feed = {name: known.get(name, np.zeros_like(ids)) for name in self._inputs}
        output = self._session.run(None, feed)[0][0]
        pooled = output.mean(axis=0) if output.ndim == 2 else output
        return np.asarray(pooled / (np.linalg.norm(pooled) or 1), dtype=np.float32)


@functools.lru_cache(maxsize=1)
def load(choice: Choice) -> Encoder:
    if reason := why_unusable(choice):
        raise Unavailable(reason)
    try:
        encoder = Encoder(choice)
        encoder.encode("a trial")
    except Exception as error:  # neither library has a base class for its errors
        reason = str(error).strip().partition("\n")[0][:200]
        raise Unavailable(f"the model {choice.name} cannot be loaded: {reason}") from error
    return encoder


def _load_tokenizer(path: str) -> Any:
    """Set up through its JSON, which tokenizers reads alike before and after version 1."""
    truncation = {"max_length": MAX_TOKENS, "strategy": "LongestFirst", "direction": "Right"}
    changes = {"padding": None, "truncation": truncation | {"stride": 0}}
    text = json.dumps(json.loads(files.read_text(path)) | changes)
    tokenizer: Any = tokenizers.Tokenizer.from_str(text)
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
