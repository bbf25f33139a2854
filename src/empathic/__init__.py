"""Measure empathy, and know how far to trust each number.

The names in `__all__` are the public interface. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from empathic._errors import EmpathicError, EmpathicWarning, InputError
from empathic._version import __version__

if TYPE_CHECKING:
    from empathic.stories.evaluate import evaluate_stories
    from empathic.stories.model import StoryModel
    from empathic.tables.read import read_table

__all__ = [
    "EmpathicError",
    "EmpathicWarning",
    "InputError",
    "StoryModel",
    "__version__",
    "evaluate_stories",
    "read_table",
]

# Imported on first use, so that `empathic --help` loads no numeric library.
_HOMES = {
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
