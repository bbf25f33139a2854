"""Plain measures of how a text is written. Saved models depend on each of them."""

import math
import re

# In another language these don't vary, and a model ignores them.
_WORD_CLASSES = [
    frozenset(words.split())
    for words in (
        "i me my i'm myself",
        "we us our",
        "they them their",
        "you your",
        "not no never don't can't",
    )
]


def style_of(text: str) -> list[float]:
    """The logarithm of the length first, then pronouns, negation, word and sentence length."""
    words = re.findall(r"[\w']+", text.lower())
    total = len(words) + 1
    return [
        math.log(total),
        *(math.sqrt(sum(word in kind for word in words) / total) for kind in _WORD_CLASSES),
        sum(map(len, words)) / total,
        math.log(total / (1 + len(re.findall(r"[.!?]+", text)))),
        "!" in text,
        text[0].islower(),
    ]
