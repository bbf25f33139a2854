import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from support import sentence, write_tiny_encoder

from empathic import EmpathicWarning, InputError
from empathic.encoders import encoder as encoder_module
from empathic.encoders.checkpoint import locate
from empathic.encoders.encoder import Encoder
from empathic.encoders.windows import Windows
from empathic.stories.demo import EXAMPLES
from empathic.tables.read import read_table

MINILM, ROBERTA = "sentence-transformers/all-MiniLM-L6-v2", "FacebookAI/roberta-base"
STORIES = read_table(EXAMPLES / "stories.csv")["story"].tolist()
TEXTS = [sentence(np.random.default_rng(n), filler=5 + n) for n in range(32)]


def by_transformers(encoder, texts):
    import torch
    import transformers

    folder = locate(encoder.recipe.name).folder
    model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
    tokenizer = locate(encoder.recipe.name).tokenizer()
    with torch.inference_mode():
        runs = [
            model(torch.tensor([tokenizer.encode(t).ids]), output_hidden_states=True) for t in texts
        ]
    layers = [torch.cat([run.hidden_states[n] for n in encoder.recipe.layers]) for run in runs]
    return np.array([states.mean(dim=(0, 1)).numpy() for states in layers])


@pytest.mark.parametrize("name", [MINILM, ROBERTA])
def test_fp32_equals_transformers(name):
    encoder, texts = Encoder.named(name, "fp32"), [*STORIES[:3], "I’m sad, café 婚礼 🙂", "sad"]
    assert np.abs(encoder.embed(texts) - by_transformers(encoder, texts)).max() < 1e-4


@pytest.mark.parametrize("name", [MINILM, ROBERTA])
def test_int8_keeps_the_differences_between_texts(name):
    fast, exact = Encoder.named(name), Encoder.named(name, "fp32")
    assert fast.recipe.precision == "int8"
    a, b = (v - v.mean(axis=0) for v in (fast.embed(STORIES), exact.embed(STORIES)))
    assert 0.99 < np.corrcoef(a.ravel(), b.ravel())[0, 1] < 1 - 1e-6


def test_auto_precision_falls_back_where_int8_does_not_hold(tmp_path):
    from safetensors.numpy import load_file, save_file

    path = write_tiny_encoder(tmp_path / "fragile") / "model.safetensors"
    weights = load_file(path)
    # One dead channel with huge weights leaves the other channels no levels.
    weights["encoder.layer.1.intermediate.dense.bias"][0] = -1000
    weights["encoder.layer.1.output.dense.weight"] *= 30
    weights["encoder.layer.1.output.dense.weight"][:, 0] = 5000
    save_file(weights, path)
    assert Encoder.named(str(path.parent)).recipe.precision == "fp32"


@pytest.fixture
def other_architecture(tmp_path, tiny_encoder):
    import transformers

    vocabulary = locate(tiny_encoder).config["vocab_size"]
    config = transformers.DistilBertConfig(
        vocab_size=vocabulary, dim=16, hidden_dim=32, n_layers=2, n_heads=2
    )
    transformers.DistilBertModel(config).save_pretrained(tmp_path / "distil")
    shutil.copy(f"{tiny_encoder}/tokenizer.json", tmp_path / "distil")
    return str(tmp_path / "distil")


def test_other_architectures_go_through_pytorch(other_architecture):
    encoder = Encoder.named(other_architecture)
    assert encoder.embed(TEXTS[:3]) == pytest.approx(by_transformers(encoder, TEXTS[:3]), abs=1e-5)


def test_a_missing_extra_gets_the_install_command(other_architecture, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r'pip install "\.\[torch]"'):
        Encoder.named(other_architecture).embed(TEXTS[:1])


def test_a_fine_tuned_bfloat16_checkpoint_runs_without_pytorch(tmp_path, tiny_encoder):
    import torch
    import transformers

    model = transformers.BertForSequenceClassification.from_pretrained(tiny_encoder)
    model.to(torch.bfloat16).save_pretrained(tmp_path)
    shutil.copy(f"{tiny_encoder}/tokenizer.json", tmp_path)
    program = (
        "import sys; from empathic.encoders.encoder import Encoder;"
        "print(Encoder.named(sys.argv[1], 'fp32').embed([sys.argv[2]]).tolist());"
        "assert 'torch' not in sys.modules"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, tmp_path, TEXTS[0]])
    expected = by_transformers(Encoder.named(str(tmp_path), "fp32"), TEXTS[:1])
    assert np.array(json.loads(printed)) == pytest.approx(expected, abs=1e-4)


def test_a_vector_is_the_same_alone_among_others_and_from_the_cache(tiny_encoder, empty_cache):
    encoder = Encoder.named(tiny_encoder, "int8")
    alone = replace(encoder, cache=False).embed(TEXTS[:1])[0]
    assert not (empty_cache / "vectors").exists()
    assert np.array_equal(encoder.embed(TEXTS)[0], alone)
    assert np.array_equal(encoder.embed(TEXTS[:1])[0], alone)


def test_each_distinct_text_is_embedded_once_and_no_text_is_cached(
    tiny_encoder, empty_cache, monkeypatch
):
    encoder, read, real = Encoder.named(tiny_encoder), [], encoder_module._loaded
    monkeypatch.setattr(
        encoder_module, "_loaded", lambda *a: lambda t: read.append(t) or real(*a)(t)
    )
    encoder.embed(["xylophone one", "xylophone two", "xylophone one"])
    encoder.embed(["xylophone two", "xylophone three"])
    assert sorted(read) == ["xylophone one", "xylophone three", "xylophone two"]
    assert not any(b"xylophone" in p.read_bytes() for p in empty_cache.rglob("*") if p.is_file())


def test_the_cache_tells_encoders_and_settings_apart(tiny_encoder, tmp_path):
    other = str(write_tiny_encoder(tmp_path / "other", seed=1))
    encoders = (
        Encoder.named(tiny_encoder, "int8"),
        Encoder.named(tiny_encoder, "fp32"),
        Encoder.named(other),
    )
    assert len({encoder.embed(TEXTS[:1]).tobytes() for encoder in encoders}) == 3


def test_a_damaged_cache_costs_only_time(tiny_encoder, empty_cache):
    encoder_module._loaded.cache_clear()
    encoder = Encoder.named(tiny_encoder)
    expected = encoder.embed(TEXTS)
    for path in [*empty_cache.rglob("*.sqlite"), next(empty_cache.rglob("*.onnx"))]:
        path.write_bytes(b"damaged" * 100)
    encoder_module._loaded.cache_clear()
    with pytest.warns(EmpathicWarning, match="empathic cache clear"):
        assert np.array_equal(encoder.embed(TEXTS), expected)


def test_a_long_text_is_read_whole(tiny_encoder):
    start = sentence(np.random.default_rng(0), filler=600)
    tokenizer = locate(tiny_encoder).tokenizer()
    windows = Windows(tokenizer, 64)(start)
    assert max(map(len, windows)) <= 64
    assert [token for window in windows for token in window[1:-1]] == tokenizer.encode(start).ids[
        1:-1
    ]
    first, second = Encoder.named(tiny_encoder).embed(
        [f"{start} grief tears", f"{start} parking invoice"]
    )
    assert np.abs(first - second).max() > 1e-3


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_or_missing_encoder_file_is_named(tmp_path, file):
    path = write_tiny_encoder(tmp_path / "encoder") / file
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(InputError, match=f"{file} is damaged"):
        Encoder.named(str(path.parent))
    path.unlink()
    with pytest.raises(InputError, match=f"has no {file}"):
        Encoder.named(str(path.parent))
