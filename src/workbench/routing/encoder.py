"""Runs an ONNX embedding model."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.routing.model_files import ModelFiles, ModelUnavailableError, find_model
from workbench.routing.vector_cache import VectorCache, Vectors
from workbench.text.tokenize import STOP_WORDS

T = TypeVar("T")
R = TypeVar("R")

MAX_TOKENS = 128
_FILLER_WEIGHT = 0.25
_PUNCTUATION = "?.,!'，。？"
_loading = Lock()


@dataclass(frozen=True)
class Tokens:
    """What the model made of each token of a text."""

    directions: Vectors
    weights: Vectors

    def pooled(self) -> Vectors:
        return unit(self.weights @ self.directions)

    def between(self, start: int, end: int) -> Tokens:
        return Tokens(self.directions[start:end], self.weights[start:end])


class Encoder:
    """Texts go through the model one at a time.

    An int8 model scales by the largest value in its batch, so batching would make a text's vector, and with it an
    evaluation's result, depend on its neighbours. Threads give the speed back.
    """

    def __init__(self, files: ModelFiles) -> None:
        import onnxruntime
        import tokenizers

        tokenizer = tokenizers.Tokenizer.from_file(str(files.tokenizer))
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(files.onnx, options, providers=["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        spellings = [self._ids(word, marks=False) for word in (*STOP_WORDS, *_PUNCTUATION)]
        self._fillers = {*self._ids(""), *(ids[0] for ids in spellings if len(ids) == 1)}
        self.tokens = lru_cache(maxsize=512)(self._tokens)
        # An English vocabulary has no entry for most Chinese characters, and so cannot spell them back.
        self.reads_chinese = "查询" in self._tokenizer.decode(self._ids("查询")).replace(" ", "")
        self._cache = VectorCache(f"{files.fingerprint}-1", len(self.tokens("").pooled()))

    def vectors(self, texts: Sequence[str], folder: Path | None = None) -> Vectors:
        """A unit vector a text, cached by content."""
        return self._cache.get(texts, lambda new: on_all_cores(lambda text: self._tokens(text).pooled(), new), folder)

    def parts(self, texts: Sequence[str]) -> tuple[Tokens, list[Tokens]]:
        """The texts as one, and each one's share of that: a single run of the model serves them all."""
        whole = self.tokens(", ".join(texts))
        shares, start = [], 1
        for text in texts if len(texts) > 1 else ():
            end = start + len(self._ids(text, marks=False))
            shares.append(whole.between(start, end) if end < len(whole.weights) and end > start else self.tokens(text))
            start = end + 1
        return whole, shares

    def _ids(self, text: str, marks: bool = True) -> list[int]:
        # The tokenizer refuses a lone surrogate, which JSON allows.
        text = text[: MAX_TOKENS * 16].encode(errors="replace").decode()
        return list(self._tokenizer.encode(text, add_special_tokens=marks).ids)

    def _tokens(self, text: str) -> Tokens:
        ids = self._ids(text)
        rows = np.array([[ids], [[1] * len(ids)], [[0] * len(ids)]], np.int64)
        feeds = {"input_ids": rows[0], "attention_mask": rows[1], "token_type_ids": rows[2]}
        states = self._session.run(None, {name: feeds[name] for name in self._inputs})[0][0]
        lengths = np.sqrt(np.vecdot(states, states))
        weights = np.array([_FILLER_WEIGHT if token in self._fillers else 1 for token in ids], np.float32)
        return Tokens(states / lengths[:, None], weights * lengths)


def load_encoder(model: str) -> Encoder:
    """The encoder for a hub name or a folder; a process loads each once."""
    with _loading:
        return _load(model)


@cache
def _load(model: str) -> Encoder:
    try:
        return Encoder(find_model(model))
    except ModelUnavailableError:
        raise
    except Exception as error:  # The runtime and the tokenizer share no narrower base.
        raise ModelUnavailableError(
            f'The embedding model "{model}" cannot be loaded: {error}'.rstrip(".") + "."
        ) from error


def on_all_cores(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """``work`` on each item, in order. The model runs outside the interpreter's lock."""
    return in_batches(lambda batch: [work(item) for item in batch], items)


def in_batches(work: Callable[[Sequence[T]], list[R]], items: Sequence[T]) -> list[R]:
    """The same for ``work`` that takes a few items at a time."""
    if len(items) < 8:
        return work(items)
    threads = min(8, os.cpu_count() or 1)
    size = min(32, max(4, len(items) // (4 * threads)))
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    with ThreadPoolExecutor(threads) as pool:
        return [result for done in pool.map(work, batches) for result in done]


def unit(vectors: NDArray[np.floating]) -> Vectors:
    """Each row at length 1."""
    scaled: Vectors = (vectors / np.sqrt(np.vecdot(vectors, vectors) + 1e-18)[..., None]).astype(np.float32)
    return scaled
