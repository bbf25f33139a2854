"""Recognise people and stories again, from salted hashes alone."""

import hashlib
import secrets
from collections import ChainMap
from collections.abc import Iterable, Mapping, MutableMapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from empathic._types import Arrays, Ints

Identity = tuple[str, str]  # an id and a text, either of which may be ""
_SHARED = -1  # a text that several ids wrote identifies nobody
_HASH_BYTES = 16


def new_salt() -> bytes:
    return secrets.token_bytes(16)


def salted_hash(text: str, salt: bytes) -> bytes:
    return hashlib.blake2b(
        text.encode(errors="replace"), key=salt, digest_size=_HASH_BYTES
    ).digest()


@dataclass(frozen=True)
class Directory:
    """Numbers those in the training data, and counts their ratings.

    An id decides where both sides have one. Otherwise the text does.
    """

    salt: bytes = field(default_factory=new_salt)
    numbers: Mapping[bytes, int] = field(default_factory=dict)
    ratings: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int64))

    @classmethod
    def of(cls, identities: Iterable[Identity]) -> tuple["Directory", Ints]:
        empty = cls()
        numbers: dict[bytes, int] = {}
        rows = empty._assign(identities, numbers)
        return cls(empty.salt, numbers, np.bincount(rows)), rows

    def look_up(self, identities: Iterable[Identity]) -> Ints:
        """Each row's number. Newcomers get numbers beyond the known ones, for this call only."""
        return self._assign(identities, ChainMap({}, self.numbers))  # type: ignore[arg-type]

    def knows_text(self, text: str) -> bool:
        return any(self._hash(kind, text) in self.numbers for kind in ("text", "alias"))

    def count_ratings(self, numbers: Ints, history: Ints) -> Ints:
        counts = np.bincount(history, minlength=max(len(self.ratings), numbers.max(initial=0) + 1))
        counts[: len(self.ratings)] += self.ratings
        return counts[numbers]

    def _assign(self, identities: Iterable[Identity], numbers: MutableMapping[bytes, int]) -> Ints:
        rows, unused, met = [], len(self.ratings), dict[Identity, int]()
        for name, text in identities:
            if (name, text) not in met or not (name or text):
                named, nameless, alias = (
                    self._hash("id", name),
                    self._hash("text", text),
                    self._hash("alias", text),
                )
                keys = (named, nameless) if name else (nameless, alias)
                found = (numbers.get(key, _SHARED) for key in keys if key)
                number = next((n for n in found if n != _SHARED), unused)
                unused += number == unused
                if keys[0]:
                    numbers[keys[0]] = number
                if name and text:
                    numbers[alias] = number if numbers.get(alias, number) == number else _SHARED
                met[name, text] = number
            rows.append(met[name, text])
        return np.array(rows, dtype=np.int64)

    def _hash(self, kind: str, value: str) -> bytes:
        return salted_hash(f"{kind} {value}", self.salt) if value else b""

    def to_saved(self) -> tuple[dict[str, Any], Arrays]:
        return {"salt": self.salt.hex()}, {
            "hashes": np.frombuffer(b"".join(self.numbers), np.uint8).reshape(-1, _HASH_BYTES),
            "numbers": np.array(list(self.numbers.values()), dtype=np.int64),
            "ratings": self.ratings,
        }

    @classmethod
    def from_saved(cls, settings: Mapping[str, Any], arrays: Arrays) -> "Directory":
        numbers = dict(zip(map(bytes, arrays["hashes"]), arrays["numbers"].tolist(), strict=True))
        return cls(bytes.fromhex(settings["salt"]), numbers, arrays["ratings"])
