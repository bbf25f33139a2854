"""Atomic writes, and the place of the cache."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from empathic._errors import InputError


def cache_folder() -> Path:
    return Path(os.environ.get("EMPATHIC_CACHE") or platformdirs.user_cache_dir("empathic"))


@contextmanager
def atomic_file(target: Path) -> Iterator[Path]:
    """Yield a path to write to, which replaces `target` only if the block succeeds."""
    with _draft_of(target) as draft:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)  # a file that was kept private stays private
        draft.replace(target)


@contextmanager
def atomic_folder(target: Path) -> Iterator[Path]:
    """Yield a folder to fill, which replaces `target` only if the block succeeds."""
    with _draft_of(target) as draft:
        draft.mkdir()
        yield draft
        # No system swaps two folders in one step, so the old one waits aside until the end.
        previous = draft.with_suffix(".previous")
        if target.exists():
            target.rename(previous)
        try:
            draft.rename(target)
        except BaseException:
            if previous.exists():
                previous.rename(target)
            raise
        shutil.rmtree(previous, ignore_errors=True)


@contextmanager
def _draft_of(target: Path) -> Iterator[Path]:
    draft = target.parent / f".{target.name}.{secrets.token_hex(4)}.part"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
    except PermissionError as error:
        raise InputError(
            f"{target}: permission to write was denied. If the file is open in Excel or another "
            "program, close it; otherwise choose another place."
        ) from error
    except OSError as error:
        raise InputError(
            f"{target}: could not be written ({error.strerror or error}). Choose another place."
        ) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            draft.unlink()
