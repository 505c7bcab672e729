"""The demo's model: fetched from its publisher, and converted once to the GGUF format of llama.cpp."""

import json
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

from longthread.demo.chat_template import TEMPLATE
from longthread.demo.processes import DemoError

REPOSITORY = "HuggingFaceTB/SmolLM2-360M-Instruct"  # Apache 2.0
_FILES = ("config.json", "tokenizer.json", "model.safetensors")

Tensor = NDArray[np.float32]


def converted_model() -> Path:
    """The model's GGUF file. The first call downloads and converts it."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "longthread"
    stem = f"{Path(REPOSITORY).name}-Q8_0"
    target = cache / f"{stem}-{zlib.crc32(TEMPLATE.encode()):08x}.gguf"  # the file holds the template
    if not target.exists():
        try:
            files = [Path(hf_hub_download(REPOSITORY, name)) for name in _FILES]
        except Exception as error:  # the hub's, its HTTP client's or the disk's
            raise DemoError(f"{REPOSITORY} could not be downloaded: {error}") from error
        cache.mkdir(parents=True, exist_ok=True)
        unfinished = target.with_suffix(".part")
        convert(files[0].parent, unfinished)
        for outdated in cache.glob(f"{stem}*.gguf"):
            outdated.unlink()
        unfinished.replace(target)
    return target


def convert(folder: Path, target: Path) -> None:
    """Write the SmolLM2 checkpoint in `folder` as GGUF, with its matrices in 8 bits."""
    config, tokenizer = (json.loads((folder / name).read_bytes()) for name in _FILES[:2])
    writer = gguf.GGUFWriter(target, "llama")
    _describe_network(writer, config)
    _describe_tokenizer(writer, config, tokenizer)
    writer.add_chat_template(TEMPLATE)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in _read_bfloat16(folder / "model.safetensors"):
        layer = name.removesuffix(".weight")
        if count := heads.get(layer.rpartition(".")[2]):
            tensor = _interleave_rotary_halves(tensor, count)
        kind = gguf.GGMLQuantizationType.Q8_0 if tensor.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(f"{names[layer]}.weight", gguf.quantize(tensor, kind), raw_dtype=kind)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _describe_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    controls = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in controls else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _read_bfloat16(path: Path) -> Iterator[tuple[str, Tensor]]:
    """The file's tensors, as float32. The safetensors library would need PyTorch to read bfloat16."""
    content = np.memmap(path, mode="r")
    header_end = 8 + int.from_bytes(content[:8].tobytes(), "little")
    for name, entry in json.loads(content[8:header_end].tobytes()).items():
        if name != "__metadata__":
            start, end = entry["data_offsets"]
            halves = content[header_end + start : header_end + end].view("<u2")
            yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def _interleave_rotary_halves(tensor: Tensor, heads: int) -> Tensor:
    """llama.cpp rotates neighbouring rows of a head; the checkpoint pairs its first half with its second."""
    return tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
