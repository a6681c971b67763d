"""Writes the GGUF fixtures, and records what the gguf package reads from them. It needs that package and NumPy."""

import importlib
import json
from pathlib import Path
from typing import Any

import numpy as np

gguf: Any = importlib.import_module("gguf")  # the type checker's environment does not have it


def write(path: Path, arrays: dict[str, Any], types: list[Any], alignment: int = 0, order: str = "LITTLE") -> None:
    writer = gguf.GGUFWriter(path, "tiny", endianess=gguf.GGUFEndian[order])
    if alignment:
        writer.add_custom_alignment(alignment)
    for name in "uint8 int8 uint16 int16 uint32 int32 uint64 int64 float32 float64 bool".split():
        getattr(writer, f"add_{name}")(f"tiny.{name}", 1)
    writer.add_array("tiny.words", ["a", "größe", ""])
    writer.add_array("tiny.nested", [[1, 2], [3]])
    for name, array in arrays.items():
        writer.add_tensor(name, array)
    for kind in types:
        writer.add_tensor(kind.name, np.zeros((1, 2 * gguf.GGML_QUANT_SIZES[kind][1]), np.uint8), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def describe(t: Any) -> dict[str, Any]:
    elements, size = gguf.GGML_QUANT_SIZES[t.tensor_type]
    record = {"shape": t.shape.tolist()[::-1], "storage_bytes": t.n_bytes}
    if elements > 1:
        blocks = {"block_elements": elements, "block_bytes": size}
        return record | blocks | {"kind": "quantized", "dtype": t.tensor_type.name, "strides": None}
    # NumPy has no bfloat16, so the package gives its bytes.
    dtype, data = ("bfloat16", t.data.view("u2")) if t.tensor_type.name == "BF16" else (t.data.dtype.name, t.data)
    return record | {"kind": "strided", "dtype": dtype, "strides": [stride // size for stride in data.strides]}


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    arrays = {"fc.weight": np.zeros((3, 5), "f4"), "conv.weight": np.zeros((2, 3, 1, 4), "f2")}
    write(folder / "tiny.gguf", arrays, [gguf.GGMLQuantizationType.Q4_K])
    write(folder / "types.gguf", {}, [kind for kind in gguf.GGML_QUANT_SIZES if kind.name != "Q8_1"], alignment=8)
    write(folder / "big_endian.gguf", arrays, [], alignment=128, order="BIG")
    with (folder / "expected.jsonl").open("w") as out:
        for path in sorted(folder.glob("*.gguf")):
            tensors = {t.name: describe(t) for t in gguf.GGUFReader(path).tensors}
            print(json.dumps({"file": path.name, "tensors": tensors}), file=out)


if __name__ == "__main__":
    main(Path(__file__).parent / "formats/gguf")
