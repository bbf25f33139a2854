"""Get a file's bytes, from disk or standard input, and take off any compression."""

import gzip
import io
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from empathic._errors import EmpathicError, InputError
from empathic.tables.formats.limits import LIMITS, check_limit

STANDARD_INPUT = "-"
_CHUNK = 1 << 20


@contextmanager
def library_errors(name: str, kind: str) -> Iterator[None]:
    """Parsers raise errors of every type on damaged files. All of them mean the same to a user."""
    try:
        yield
    except EmpathicError:
        raise
    except Exception as error:
        raise InputError(
            f"{name} is damaged or cut off, or is not {kind}. Export or download it again."
        ) from error


def read_bytes(path: Path) -> bytes:
    if str(path) == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError('"-" means standard input, but nothing is piped in. Give a file.')
        return _read_limited(sys.stdin.buffer, "Standard input")
    try:
        check_limit(str(path), "bytes", path.stat().st_size)
        with path.open("rb") as file:
            return _read_limited(file, str(path))  # a pipe has no size
    except FileNotFoundError as error:
        raise InputError(f"{path} does not exist. Check the name and the folder.") from error
    except OSError as error:
        raise InputError(
            f"{path} could not be read ({error.strerror}). If it is open in Excel, close it."
        ) from error


def unpack(data: bytes, name: str) -> tuple[bytes, str, str]:
    """The content, the name that tells its format, and the kind of compression."""
    if data.startswith(b"\x1f\x8b"):
        with library_errors(name, "a gzip file"), gzip.open(io.BytesIO(data)) as content:
            _measure(content, name)
            content.seek(0)
            return content.read(), name.removesuffix(".gz"), "gzip"
    if data.startswith(b"PK\x03\x04"):
        with (
            library_errors(name, "a zip or xlsx file"),
            zipfile.ZipFile(io.BytesIO(data)) as archive,
        ):
            members = [m for m in archive.namelist() if not _is_clutter(m)]
            if "[Content_Types].xml" not in members and "mimetype" not in members:
                if len(members) != 1:
                    raise InputError(f"{name} holds {len(members)} files. Unzip it, and name one.")
                check_archive(archive, name)
                return archive.read(members[0]), members[0], "zip"  # as Qualtrics sends its exports
    return data, name, ""


def check_archive(archive: zipfile.ZipFile, name: str) -> None:
    """Python stops at a member's declared size, so those can be trusted."""
    check_limit(name, "bytes when decompressed", sum(m.file_size for m in archive.infolist()))


def _is_clutter(member: str) -> bool:
    return (
        member.endswith("/")
        or member.startswith("__MACOSX")
        or PurePosixPath(member).name[:1] == "."
    )


def _measure(stream: gzip.GzipFile, name: str) -> None:
    """Decompress without keeping anything, so that refusing a bomb takes no memory."""
    size = 0
    while chunk := stream.read(_CHUNK):
        size += len(chunk)
        check_limit(name, "bytes when decompressed", size)


def _read_limited(stream: IO[bytes], name: str) -> bytes:
    content = io.BytesIO()
    while content.tell() <= LIMITS["bytes"] and (chunk := stream.read(_CHUNK)):
        content.write(chunk)
    check_limit(name, "bytes", content.tell())
    return content.getvalue()
