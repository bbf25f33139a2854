"""Cut a text into windows of tokens that fit the encoder, so that all of it is read."""

import math

import numpy as np
from tokenizers import Tokenizer

from empathic._types import Ints


class Windows:
    def __init__(self, tokenizer: Tokenizer, size: int, prefix: str = "") -> None:
        self._tokenizer = tokenizer
        probe = tokenizer.encode("a")
        content = [i for i, special in enumerate(probe.special_tokens_mask) if not special]
        self._opening = probe.ids[: content[0]] + self._tokens(prefix.strip())
        self._closing = probe.ids[content[-1] + 1 :]
        self._room = size - len(self._opening) - len(self._closing)

    def __call__(self, text: str) -> list[Ints]:
        tokens = np.array(self._tokens(text), dtype=np.int64)
        # Equal parts, since a last window of a few words would be read without context.
        parts = np.array_split(tokens, max(1, math.ceil(len(tokens) / self._room)))
        return [np.array([*self._opening, *part, *self._closing], np.int64) for part in parts]

    def _tokens(self, text: str) -> list[int]:
        # JSON can carry half of a surrogate pair, which the tokenizer refuses.
        text = text.encode(errors="replace").decode()
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)
