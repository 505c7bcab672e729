"""The conversion to GGUF, on a checkpoint of a few rows. benchmarks/local_model.py runs the real one."""

import json

import gguf
import numpy as np
import pytest

from longthread.demo import weights
from longthread.demo.processes import DemoError

ROWS = np.arange(8, dtype=np.float32)[:, None].repeat(32, axis=1)  # each row holds its own number
TENSORS = {
    "model.layers.0.self_attn.q_proj.weight": ROWS,
    "model.layers.0.self_attn.k_proj.weight": ROWS,
    "model.layers.0.self_attn.v_proj.weight": ROWS,
    "model.norm.weight": np.array([-1.5, 0.25], dtype=np.float32),
}
CONFIG = {
    "max_position_embeddings": 64,
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "rms_norm_eps": 1e-5,
    "rope_theta": 1000,
    "bos_token_id": 0,
    "eos_token_id": 0,
}
TOKENIZER = {
    "model": {"vocab": {"b": 2, "<end>": 0, "a": 1, "ab": 3}, "merges": ["a b"]},
    "added_tokens": [{"content": "<end>"}],
}


def safetensors(tensors):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, tensor in tensors.items():
        halves = (tensor.view(np.uint32) >> 16).astype("<u2").tobytes()
        offsets = [len(data), len(data) + len(halves)]
        header[name] = {"dtype": "BF16", "shape": tensor.shape, "data_offsets": offsets}
        data += halves
    encoded = json.dumps(header).encode()
    return len(encoded).to_bytes(8, "little") + encoded + data


@pytest.fixture
def checkpoint(tmp_path, monkeypatch):
    """Stands where the download would put it."""
    texts = {"config": CONFIG, "tokenizer": TOKENIZER}
    for name, content in texts.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    (tmp_path / "model.safetensors").write_bytes(safetensors(TENSORS))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(weights, "hf_hub_download", lambda _, name: (tmp_path / name).resolve(strict=True))
    return tmp_path


def test_rotated_rows_are_interleaved_by_head_and_the_rest_is_kept(checkpoint):
    file = gguf.GGUFReader(weights.converted_model())
    tensors = {each.name: gguf.dequantize(each.data, each.tensor_type) for each in file.tensors}

    rows = {name: tensors[f"blk.0.attn_{name}.weight"][:, 0].round().tolist() for name in "qkv"}
    assert rows == {"q": [0, 2, 1, 3, 4, 6, 5, 7], "k": [0, 4, 1, 5, 2, 6, 3, 7], "v": list(range(8))}
    assert tensors["output_norm.weight"].tolist() == [-1.5, 0.25]
    assert file.fields["tokenizer.ggml.tokens"].contents() == ["<end>", "a", "b", "ab"]
    assert file.fields["tokenizer.ggml.token_type"].contents()[:2] == [3, 1]  # control, normal


def test_only_the_first_run_needs_the_download(checkpoint):
    converted = weights.converted_model()
    (checkpoint / "model.safetensors").unlink()
    assert weights.converted_model() == converted

    converted.unlink()
    with pytest.raises(DemoError, match="could not be downloaded"):
        weights.converted_model()


def test_another_template_replaces_the_converted_file(checkpoint, monkeypatch):
    weights.converted_model()
    monkeypatch.setattr(weights, "TEMPLATE", "{{ other }}")
    converted = weights.converted_model()
    assert gguf.GGUFReader(converted).fields["tokenizer.chat_template"].contents() == "{{ other }}"
    assert list(converted.parent.iterdir()) == [converted]
