"""Errors and warnings. Each message gives the cause and the remedy."""

import logging
import warnings
from collections.abc import Collection

log = logging.getLogger("empathic")


class EmpathicError(Exception):
    """A failure that is not the input's fault, such as a download. The command exits with 1."""


class InputError(EmpathicError, ValueError):
    """A file, table or option that can't be used. The command exits with 2."""


class EmpathicWarning(UserWarning):
    """A doubt about a result that was still produced."""


def warn(message: str) -> None:
    warnings.warn(message, EmpathicWarning, stacklevel=3)


def require_choice(name: str, value: object, allowed: Collection[str]) -> None:
    if value not in allowed:
        raise InputError(f"{name} must be one of {', '.join(allowed)}; got {value!r}.")


def count(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun, for messages: "1 row", "1,200 rows"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def require_type(name: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{name} must be of the type {kind.__name__}; got {type(value).__name__}.")
