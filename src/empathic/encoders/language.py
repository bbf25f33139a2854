"""Tell which language a text is in."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

# Frequent in English and rare in its neighbours.
_ENGLISH_WORDS = (
    "the and that this with have they them their you it its not but what there would about are "
    "were been from because people feel when very just how should could my of to i'm it's"
)
_ENGLISH = frozenset(_ENGLISH_WORDS.split())
_NAMES = {
    "ar": "Arabic",
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fr": "French",
    "hi": "Hindi",
    "it": "Italian",
    "ja": "Japanese",
    "ko": "Korean",
    "nl": "Dutch",
    "pl": "Polish",
    "pt": "Portuguese",
    "ru": "Russian",
    "tr": "Turkish",
    "zh": "Chinese",
}
_SURE = 0.9


def language_name(code: str) -> str:
    return _NAMES.get(code, f'"{code}"')


def languages_of(texts: Sequence[str]) -> tuple[str, ...]:
    """The codes of the languages that make up at least a twentieth of the texts."""
    sample = texts[:: max(1, len(texts) // 200)]
    found = Counter("en" if _is_plainly_english(text) else None for text in sample)
    if found["en"] < 0.95 * len(sample):
        guesses = (_identifier().classify(text) for text in sample)
        found = Counter(code for code, chance in guesses if chance >= _SURE)
    return tuple(code for code, n in found.most_common() if code and n >= len(sample) / 20)


def foreign_language(text: str, expected: Collection[str]) -> str | None:
    """The text's language, if it is clearly none of those expected."""
    if not expected or ("en" in expected and _is_plainly_english(text)):
        return None
    letters = [character for character in text[:500] if character.isalpha()]
    latin = sum("LATIN" in unicodedata.name(letter, "") for letter in letters)
    other_script = latin < len(letters) / 2
    if not other_script and len(letters) < 20:  # too short to tell
        return None
    ranking = _identifier().rank(text[:2000])
    code, chance = ranking[0]
    unexpected = sum(p for language, p in ranking if language in expected) < 0.01
    return str(code) if unexpected and (other_script or chance >= 0.5) else None


def _is_plainly_english(text: str) -> bool:
    """A shortcut, since the identifier takes a second to load."""
    words = re.findall(r"[\w']+", text[:2000].lower())
    common = [word for word in words if word in _ENGLISH]
    return len(set(common)) >= 2 and len(common) >= len(words) / 10


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
