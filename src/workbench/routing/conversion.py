"""Builds an int8 ONNX model from a BERT encoder's safetensors weights, for models that publish no ONNX file."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from workbench.core.jsontext import Json

_FUSED = "com.microsoft"


def convert(weights: Path, config: Json) -> bytes:
    """A model from the ``input_ids`` of one unpadded text to its tokens' states."""
    graph = _Graph({name.removeprefix("bert."): value for name, value in load_file(weights).items()}, config)
    state = graph.embeddings("input_ids")
    for number in range(config["num_hidden_layers"]):
        state = graph.layer(state, f"encoder.layer.{number}")
    model = helper.make_model(
        helper.make_graph(
            graph.nodes,
            "encoder",
            [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])],
            [helper.make_tensor_value_info(state, TensorProto.FLOAT, [1, "tokens", config["hidden_size"]])],
            graph.constants,
        ),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )
    return bytes(model.SerializeToString())


class _Graph:
    def __init__(self, weights: dict[str, NDArray[Any]], config: Json) -> None:
        self._weights = weights
        self._config = config
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def embeddings(self, ids: str) -> str:
        table, scales = _quantized(self._weight("embeddings.word_embeddings.weight"), 127)
        rows = self._node("Cast", self._node("Gather", table, ids), to=TensorProto.FLOAT)
        words = self._node("Mul", rows, self._node("Gather", scales[:, None], ids))
        places = self._weight("embeddings.position_embeddings.weight")
        places = places + self._weight("embeddings.token_type_embeddings.weight")[0]
        used = self._node("Slice", places, np.zeros(1, np.int64), self._node("Shape", ids, start=1))
        return self._normed_sum(words, used, "embeddings.LayerNorm")

    def layer(self, state: str, name: str) -> str:
        heads = [self._dense(state, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self._node(
            "MultiHeadAttention", *heads, domain=_FUSED, num_heads=self._config["num_attention_heads"]
        )
        attended = self._dense(attended, f"{name}.attention.output.dense")
        state = self._normed_sum(state, attended, f"{name}.attention.output.LayerNorm")
        widened = self._node("Gelu", self._dense(state, f"{name}.intermediate.dense"), domain=_FUSED)
        return self._normed_sum(state, self._dense(widened, f"{name}.output.dense"), f"{name}.output.LayerNorm")

    def _dense(self, state: str, name: str) -> str:
        # Seven bits: with eight, the products saturate on processors without VNNI.
        matrix, scales = _quantized(self._weight(f"{name}.weight"), 63)
        bias = self._weight(f"{name}.bias")
        return self._node("DynamicQuantizeMatMul", state, matrix.T, scales, "", bias, domain=_FUSED)

    def _normed_sum(self, left: str, right: str, name: str) -> str:
        scale, bias = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
        total = self._node("Add", left, right)
        return self._node("LayerNormalization", total, scale, bias, epsilon=self._config["layer_norm_eps"])

    def _weight(self, name: str) -> NDArray[np.float32]:
        return self._weights[name].astype(np.float32, copy=False)

    def _node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name


def _quantized(matrix: NDArray[np.float32], largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """The matrix in whole numbers, and the scale of each row."""
    scales = np.maximum(np.maximum(matrix.max(axis=1), -matrix.min(axis=1)), np.float32(1e-9)) / np.float32(largest)
    scaled = matrix / scales[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scales
