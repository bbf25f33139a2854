"""Measure empathy, and know how far to trust each number.

The names in `__all__` are the public interface. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from empathic._errors import EmpathicError, EmpathicWarning, InputError
from empathic._version import __version__

if TYPE_CHECKING:
    from empathic.essays.compare import compare_essays
    from empathic.essays.evaluate import evaluate_essays
    from empathic.essays.model import EssayModel
    from empathic.stories.evaluate import evaluate_stories
    from empathic.stories.model import StoryModel
    from empathic.tables.read import read_table

__all__ = [
    "EmpathicError",
    "EmpathicWarning",
    "EssayModel",
    "InputError",
    "StoryModel",
    "__version__",
    "compare_essays",
    "evaluate_essays",
    "evaluate_stories",
    "read_table",
]

# Imported on first use, so that `empathic --help` loads no numeric library.
_HOMES = {
    "EssayModel": "empathic.essays.model",
    "compare_essays": "empathic.essays.compare",
    "evaluate_essays": "empathic.essays.evaluate",
    "StoryModel": "empathic.stories.model",
    "evaluate_stories": "empathic.stories.evaluate",
    "read_table": "empathic.tables.read",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'empathic' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
