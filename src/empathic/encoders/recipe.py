"""Everything that decides a text's vector. Saved models store it, and caches are keyed by it."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from empathic.encoders.checkpoint import Checkpoint

# A change that moves vectors needs a new version, beside the code for the old one.
RECIPE_VERSION = 1
WINDOW_TOKENS = 256

# How much of a masked language model a task needs. Its first third costs a third of the time.
Depth = Literal["shallow", "deep"]


@dataclass(frozen=True)
class Recipe:
    name: str
    revision: str | None
    fingerprint: str
    layers: tuple[int, ...]  # their outputs are averaged; the first layer is 1
    precision: str
    window: int  # tokens, special ones included
    prefix: str
    pooling: str = "mean"
    version: int = RECIPE_VERSION

    @property
    def key(self) -> str:
        """Equal for recipes that give equal vectors, wherever the encoder's files lie."""
        settings = asdict(self) | {"name": None, "revision": None}
        return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()

    def describe(self) -> str:
        first, last = self.layers[0], self.layers[-1]
        layers = f"layer {last}" if first == last else f"layers {first} to {last}"
        return f"the mean of {layers}, in {self.precision}, over windows of {self.window} tokens"

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Recipe":
        return replace(cls(**saved), layers=tuple(saved["layers"]))


def default_recipe(name: str, checkpoint: Checkpoint, precision: str, depth: Depth) -> Recipe:
    config = checkpoint.config
    depth_keys = ("num_hidden_layers", "n_layers", "num_layers")
    total = next((config[key] for key in depth_keys if key in config), None)
    if total is None:
        raise checkpoint.damaged("config.json")
    first = last = total  # a sentence encoder or a fine-tuned model was trained for its last layer
    if any("ForMaskedLM" in kind for kind in config.get("architectures") or []):
        # Here the last layer serves word prediction, and earlier ones say more about a text.
        third = max(1, total // 3)
        first, last = (max(1, third - 1), third) if depth == "shallow" else (total // 2 + 1, total)
    return Recipe(
        name=name if checkpoint.revision else str(checkpoint.folder.resolve()),
        revision=checkpoint.revision,
        fingerprint=checkpoint.fingerprint(),
        layers=tuple(range(first, last + 1)),
        precision=precision,
        # RoBERTa reserves two positions.
        window=min(WINDOW_TOKENS, config.get("max_position_embeddings", 512) - 2),
        prefix="query: " if re.search(r"\be5-(small|base|large)", name) else "",
    )
