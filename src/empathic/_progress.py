"""A progress bar on standard error, shown only to a person."""

from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

T = TypeVar("T")

_showing = ContextVar("showing", default=False)


def track(items: Iterable[T], label: str, total: int) -> Iterator[T]:
    console = Console(stderr=True)
    if _showing.get() or not console.is_terminal:  # only the outermost loop gets a bar
        yield from items
        return
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    _showing.set(True)
    try:
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            yield from bar.track(items, total=total, description=label)
    finally:
        _showing.set(False)
