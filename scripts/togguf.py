"""Convert a SmolLM3 checkpoint (bfloat16 safetensors) to an 8-bit GGUF, for scripts/demo.

    python togguf.py CHECKPOINT_DIR OUT.gguf

llama.cpp's own converter needs PyTorch and is not in its conda-forge package.
This one needs only gguf and numpy.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import TokenType
from numpy.typing import NDArray

# The gguf package cannot write Q4_K_M, which the ready-made file is.
QUANT = gguf.GGMLQuantizationType.Q8_0


def add_shape(out: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(out: gguf.GGUFWriter, config: dict[str, Any], path: Path) -> None:
    tokenizer = json.loads(path.read_bytes())
    vocab, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = {i: (text, TokenType.NORMAL) for text, i in vocab.items()}
    for token in tokenizer["added_tokens"]:
        # The server hides control tokens, and its parser must see <tool_call>.
        kind = TokenType.CONTROL if token["special"] else TokenType.USER_DEFINED
        tokens[token["id"]] = (token["content"], kind)
    texts, kinds = zip(*(tokens[i] for i in range(config["vocab_size"])))
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("llama-bpe")
    out.add_token_list(texts)
    out.add_token_types(kinds)
    out.add_token_merges([" ".join(pair) for pair in merges])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)


def read_tensors(path: Path) -> Iterator[tuple[str, NDArray[np.uint16]]]:
    """Yield each tensor's name and raw bits: numpy has no bfloat16."""
    with path.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(size))
    header.pop("__metadata__", None)
    for name, info in header.items():
        if info["dtype"] != "BF16":
            sys.exit(f"{path}: {name} is {info['dtype']}, not BF16")
        offset = 8 + size + info["data_offsets"][0]
        yield name, np.memmap(path, np.uint16, "r", offset, tuple(info["shape"]))


def interleave(bits: NDArray[np.uint16], heads: int) -> NDArray[np.uint16]:
    """Reorder rows: the checkpoint rotates a head's halves, llama.cpp its neighbours."""
    return bits.reshape(heads, 2, -1, bits.shape[1]).swapaxes(1, 2).reshape(bits.shape)


def add_tensors(out: gguf.GGUFWriter, config: dict[str, Any], shard: Path) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, bits in read_tensors(shard):
        gguf_name = names.get_name(name, try_suffixes=(".weight",))
        if gguf_name is None:
            sys.exit(f"{shard}: {name} is not a tensor of SmolLM3")
        if name.endswith("q_proj.weight"):
            bits = interleave(bits, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            bits = interleave(bits, config["num_key_value_heads"])
        values = np.left_shift(bits, 16, dtype=np.uint32).view(np.float32)
        if values.ndim == 1:  # llama.cpp wants its norms in float32
            out.add_tensor(gguf_name, values)
        else:
            out.add_tensor(gguf_name, gguf.quantize(values, QUANT), raw_dtype=QUANT)


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    out = gguf.GGUFWriter(target, "smollm3")
    out.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    add_shape(out, config)
    add_tokenizer(out, config, source / "tokenizer.json")
    for shard in sorted(source.glob("*.safetensors")):
        add_tensors(out, config, shard)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
