"""Writes cross-encoder/nli-deberta-v3-xsmall as a folder that `meaning` takes as its `model`.

    pip install --requirement scripts/export-entailment-model.txt
    python scripts/export-entailment-model.py FOLDER

The ONNX graph is put together here, from the published weights, so that PyTorch is not needed. Like the
builds on Hugging Face, it has 8-bit weights and quantizes its activations as it runs.
test/text/entailment-model.test.ts compares its answers with those of the original under PyTorch.
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

MODEL = "cross-encoder/nli-deberta-v3-xsmall"

if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
    sys.exit(__doc__)


def read_json(name: str) -> dict:
    return json.loads(Path(hf_hub_download(MODEL, name)).read_text(encoding="utf-8"))


config = read_json("config.json")
weights = load_file(hf_hub_download(MODEL, "model.safetensors"))
WIDTH, HEADS, EPSILON = config["hidden_size"], config["num_attention_heads"], config["layer_norm_eps"]
WINDOW, BUCKETS = config["max_position_embeddings"], config["position_buckets"]
nodes, constants = [], []


def constant(value) -> str:
    array = np.asarray(value, dtype=np.float32 if isinstance(value, float) else getattr(value, "dtype", np.int64))
    constants.append(numpy_helper.from_array(array, f"constant_{len(constants)}"))
    return constants[-1].name


def op(kind: str, *inputs, outputs: int = 1, **attributes):
    """Adds a node and gives the name of its result. An input that is no name becomes a constant."""
    names = [f"{kind}_{len(nodes)}_{index}" for index in range(outputs)]
    given = [each if isinstance(each, str) else constant(each) for each in inputs]
    nodes.append(helper.make_node(kind, given, names, **attributes))
    return names[0] if outputs == 1 else names


def quantize(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bytes around 128, and a scale for each row. Signed weights overflow on processors without VNNI."""
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / 127
    return (np.rint(matrix / scales[:, None]) + 128).astype(np.uint8), scales


def linear(x: str, name: str) -> str:
    matrix, scales = quantize(weights[f"{name}.weight"])
    quantized, scale, zero = op("DynamicQuantizeLinear", x, outputs=3)
    product = op("MatMulInteger", quantized, matrix.T, zero, np.uint8(128))
    scaled = op("Mul", op("Cast", product, to=TensorProto.FLOAT), op("Mul", scale, scales))
    return op("Add", scaled, weights[f"{name}.bias"])


def exact_linear(x: str, name: str) -> str:
    return op("Gemm", x, weights[f"{name}.weight"], weights[f"{name}.bias"], transB=1)


def normalize(x: str, name: str) -> str:
    return op("LayerNormalization", x, weights[f"{name}.weight"], weights[f"{name}.bias"], epsilon=EPSILON)


def gelu(x: str) -> str:
    return op("Mul", op("Mul", x, op("Add", op("Erf", op("Div", x, 2**0.5)), 1.0)), 0.5)


def embed_words() -> str:
    matrix, scales = quantize(weights["deberta.embeddings.word_embeddings.weight"])
    rows = op("Sub", op("Cast", op("Gather", matrix, "input_ids"), to=TensorProto.FLOAT), 128.0)
    scaled = op("Mul", rows, op("Gather", scales[:, None], "input_ids"))
    return normalize(scaled, "deberta.embeddings.LayerNorm")


def bucket_of_distance() -> np.ndarray:
    """For each distance between two tokens, its row of the position table. Far ones share rows."""
    distance, half = np.arange(1 - WINDOW, WINDOW), BUCKETS // 2
    far = np.maximum(np.abs(distance), half)
    shared = np.ceil(np.log(far / half) / np.log((WINDOW - 1) / half) * (half - 1)) + half
    bucket = np.where(np.abs(distance) <= half, distance, np.sign(distance) * shared)
    return np.clip(bucket + BUCKETS, 0, 2 * BUCKETS - 1).astype(np.int64)


def position_table() -> np.ndarray:
    table = weights["deberta.encoder.rel_embeddings.weight"]
    standard = (table - table.mean(axis=1, keepdims=True)) / np.sqrt(table.var(axis=1, keepdims=True) + EPSILON)
    return standard * weights["deberta.encoder.LayerNorm.weight"] + weights["deberta.encoder.LayerNorm.bias"]


shape = op("Shape", "input_ids")
places = op("Range", 0, op("Gather", shape, 1), 1)
distances = op("Sub", op("Unsqueeze", places, [1]), places)
buckets = op("Gather", bucket_of_distance(), op("Add", distances, WINDOW - 1))
# A short text uses few rows of the position table, and only those are multiplied.
used = op("Reshape", buckets, [-1])
first, end = op("ReduceMin", used), op("Add", op("ReduceMax", used), 1)
batch, length = op("Split", shape, outputs=2)
by_query = op("Expand", op("Sub", buckets, first), op("Concat", batch, [HEADS], length, length, axis=0))
by_key = op("Transpose", by_query, perm=[0, 1, 3, 2])
mask = op("Unsqueeze", op("Cast", "attention_mask", to=TensorProto.FLOAT), [1, 2])
padding = op("Mul", op("Sub", mask, 1.0), 1e9)
positions = position_table()


def attend(x: str, name: str) -> str:
    """Disentangled attention: content to content, content to position, and position to content."""

    def heads(part: str) -> str:
        split = op("Reshape", linear(x, f"{name}.{part}_proj"), [0, 0, HEADS, WIDTH // HEADS])
        return op("Transpose", split, perm=[0, 2, 1, 3])

    def against_positions(content: str, part: str, rows: str) -> str:
        projected = positions @ weights[f"{name}.{part}_proj.weight"].T + weights[f"{name}.{part}_proj.bias"]
        table = op("Cast", projected.T.reshape(HEADS, WIDTH // HEADS, -1).astype(np.float16), to=TensorProto.FLOAT)
        return op("GatherElements", op("MatMul", content, op("Slice", table, first, end, [2])), rows, axis=3)

    query, key, value = heads("query"), heads("key"), heads("value")
    scores = op("MatMul", query, op("Transpose", key, perm=[0, 1, 3, 2]))
    scores = op("Add", scores, against_positions(query, "key", by_query))
    scores = op("Add", scores, op("Transpose", against_positions(key, "query", by_key), perm=[0, 1, 3, 2]))
    shares = op("Softmax", op("Add", op("Div", scores, (3 * WIDTH / HEADS) ** 0.5), padding))
    return op("Reshape", op("Transpose", op("MatMul", shares, value), perm=[0, 2, 1, 3]), [0, 0, WIDTH])


def encode(x: str, name: str) -> str:
    attended = linear(attend(x, f"{name}.attention.self"), f"{name}.attention.output.dense")
    x = normalize(op("Add", attended, x), f"{name}.attention.output.LayerNorm")
    fed = linear(gelu(linear(x, f"{name}.intermediate.dense")), f"{name}.output.dense")
    return normalize(op("Add", fed, x), f"{name}.output.LayerNorm")


hidden = embed_words()
for layer in range(config["num_hidden_layers"]):
    hidden = encode(hidden, f"deberta.encoder.layer.{layer}")
pooled = gelu(exact_linear(op("Gather", hidden, 0, axis=1), "pooler.dense"))
nodes.append(helper.make_node("Identity", [exact_linear(pooled, "classifier")], ["logits"]))

tensor = helper.make_tensor_value_info
inputs = [tensor(name, TensorProto.INT64, ["batch", "length"]) for name in ["input_ids", "attention_mask"]]
logits = tensor("logits", TensorProto.FLOAT, ["batch", len(config["id2label"])])
graph = helper.make_graph(nodes, MODEL, inputs, [logits], constants)
# The newest versions that the runtime of @xenova/transformers reads.
model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
onnx.checker.check_model(model)

folder = Path(sys.argv[1])
(folder / "onnx").mkdir(parents=True, exist_ok=True)
for file in ["config.json", "tokenizer_config.json"]:
    shutil.copyfile(hf_hub_download(MODEL, file), folder / file)
tokenizer = read_json("tokenizer.json")
# @xenova/transformers knows this setting only by its older name, and would misread each text's first word.
tokenizer["pre_tokenizer"]["pretokenizers"][0]["add_prefix_space"] = True
(folder / "tokenizer.json").write_text(json.dumps(tokenizer, ensure_ascii=False), encoding="utf-8")
# The weights come last and whole, so a folder that has them is complete.
partial = folder / "onnx/model_quantized.partial"
partial.write_bytes(model.SerializeToString())
partial.replace(folder / "onnx/model_quantized.onnx")
print(f"Wrote {MODEL} to {folder}")
