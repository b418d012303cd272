"""Flan-T5's encoder with its matrix products in 8-bit integers, run by ONNX Runtime.

A weight matrix has a scale for each output, and its input a scale for each token, which is found as
the model runs. So there is nothing to calibrate, and a text's result does not depend on its batch.
The whole encoder is one graph, because ONNX Runtime's threads and torch's slow each other down.
"""

import os
from itertools import count
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is read on import, and the default is to send

import numpy as np
import onnx
import onnxruntime
import torch
from torch import nn
from transformers.modeling_outputs import BaseModelOutput

# Without VNNI, a processor adds two products in 16 bits, which weights of a full 8 would overflow.
LARGEST_WEIGHT, LARGEST_INPUT, INPUT_ZERO = 63, 127, 128
EXTENSIONS = "com.microsoft"  # the domain of ONNX Runtime's own operators
OPSET, IR_VERSION = 21, 10
TINY = 1e-30  # keeps a scale of a row of zeros from being zero


class Int8Encoder(nn.Module):
    """Stands in for a T5 encoder with gated GELU, whose blocks it does not keep."""

    main_input_name = "input_ids"

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.config, self.embed_tokens = encoder.config, encoder.embed_tokens
        graph, hidden = _Graph(), "embedded"
        for block in encoder.block:
            hidden = _feed_forward(graph, block.layer[1], _attend(graph, block.layer[0], hidden))
        output = graph.norm(encoder.final_layer_norm, hidden)
        self.session = graph.session(["embedded", "bias"], output)
        self._weights = graph.weights  # the session reads them where they are
        self.first_attention = encoder.block[0].layer[0].SelfAttention  # it has the position bias

    def forward(
        self, input_ids: torch.Tensor, attention_mask: torch.Tensor, **kwargs: Any
    ) -> BaseModelOutput:
        """Compute the last states. transformers passes further arguments, which are not needed."""
        length = input_ids.shape[1]
        bias = self.first_attention.compute_bias(length, length)
        bias = bias.where(attention_mask[:, None, None].bool(), torch.finfo(bias.dtype).min)
        inputs = {"embedded": self.embed_tokens(input_ids), "bias": bias.contiguous()}
        (states,) = self.session.run(None, {k: v.detach().numpy() for k, v in inputs.items()})
        return BaseModelOutput(torch.from_numpy(states))


class _Graph:
    """An ONNX graph as it is built. Each method adds to it, and returns the name of its result."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.weights: dict[str, Any] = {}
        self._names = map(str, count())

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(onnx.helper.make_node(kind, inputs, [name := self._name()], **attributes))
        return name

    def constant(self, values: Any, dtype: type = np.float32) -> str:
        array: np.ndarray = np.asarray(values, dtype)
        self.constants.append(onnx.numpy_helper.from_array(array, name := self._name()))
        return name

    def weight(self, values: torch.Tensor) -> str:
        """Keep a matrix outside the graph, which can hold only 2 GB."""
        declared = onnx.TensorProto(
            name=(name := self._name()),
            data_type=onnx.TensorProto.INT8,
            dims=values.shape,
            data_location=onnx.TensorProto.EXTERNAL,
            external_data=[onnx.StringStringEntryProto(key="location", value=name)],
        )
        self.constants.append(declared)
        self.weights[name] = onnxruntime.OrtValue.ortvalue_from_numpy(values.contiguous().numpy())
        return name

    def norm(self, layer: Any, hidden: str) -> str:
        gain = self.constant(layer.weight.detach().numpy())
        return self.op("SimplifiedLayerNormalization", hidden, gain, epsilon=layer.variance_epsilon)

    def linears(self, hidden: str, *layers: nn.Linear) -> list[str]:
        """Round `hidden` once, and multiply it by each layer's weights."""
        last_axis, one = self.constant([-1], np.int64), self.constant(1)
        highest, lowest = (self.op(kind, hidden, last_axis) for kind in ("ReduceMax", "ReduceMin"))
        largest = self.op("Max", highest, self.op("Neg", lowest), self.constant(TINY))
        step = self.op("Div", largest, self.constant(LARGEST_INPUT))
        zero = self.constant(INPUT_ZERO, np.uint8)
        rounded = self.op("QuantizeLinear", self.op("Div", hidden, step), one, zero)
        outputs = []
        for layer in layers:
            weight = layer.weight.detach()
            steps = weight.abs().amax(dim=1).clamp(min=TINY) / LARGEST_WEIGHT
            whole = self.weight((weight / steps[:, None]).round().to(torch.int8).T)
            operands = rounded, whole, one, self.constant(steps.numpy()), zero
            product = self.op("MatMulIntegerToFloat", *operands, domain=EXTENSIONS)
            outputs.append(self.op("Mul", product, step))
        return outputs

    def session(self, inputs: list[str], output: str) -> onnxruntime.InferenceSession:
        *given, result = (
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
            for name in [*inputs, output]
        )
        graph = onnx.helper.make_graph(self.nodes, "encoder", given, [result], self.constants)
        opsets = [onnx.helper.make_opsetid("", OPSET), onnx.helper.make_opsetid(EXTENSIONS, 1)]
        model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.add_session_config_entry("session.force_spinning_stop", "1")  # torch runs next
        options.add_external_initializers(list(self.weights), list(self.weights.values()))
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def _name(self) -> str:
        return next(self._names)


def _attend(graph: _Graph, layer: Any, hidden: str) -> str:
    attention, normed = layer.SelfAttention, graph.norm(layer.layer_norm, hidden)
    parts = graph.linears(normed, attention.q, attention.k, attention.v)
    # The two empty inputs are a bias of the projections and a padding mask. T5 does not scale.
    settings = {"num_heads": attention.n_heads, "scale": 1.0, "domain": EXTENSIONS}
    seen = graph.op("MultiHeadAttention", *parts, "", "", "bias", **settings)
    return graph.op("Add", hidden, *graph.linears(seen, attention.o))


def _feed_forward(graph: _Graph, layer: Any, hidden: str) -> str:
    dense = layer.DenseReluDense
    gate, up = graph.linears(graph.norm(layer.layer_norm, hidden), dense.wi_0, dense.wi_1)
    gated = graph.op("Mul", graph.op("FastGelu", gate, domain=EXTENSIONS), up)
    return graph.op("Add", hidden, *graph.linears(gated, dense.wo))
