import os
import sys
import threading
from dataclasses import dataclass
from http.server import ThreadingHTTPServer
from pathlib import Path

import pytest
from support import planted_essays, planted_ratings, write_tiny_encoder

from empathic import EssayModel, StoryModel, read_table
from empathic.cli.main import main


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EMPATHIC_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EMPATHIC_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def data():
    """Finds a path under EMPATHIC_DATA. Without it a test skips, except in CI."""

    def find(name):
        root = os.environ.get("EMPATHIC_DATA")
        if root and (Path(root) / name).exists():
            return Path(root) / name
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        return stop(f"needs {name} in the folder that EMPATHIC_DATA names")

    return find


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return str(write_tiny_encoder(tmp_path_factory.mktemp("tiny-encoder")))


@pytest.fixture(scope="session")
def ratings():
    return planted_ratings()


@pytest.fixture(scope="session")
def story_model(tiny_encoder, ratings):
    return StoryModel(encoder=tiny_encoder, scale="0-100").fit(ratings)


@pytest.fixture(scope="session")
def story_model_folder(story_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "model"
    story_model.save(folder)
    return folder


@pytest.fixture(scope="session")
def essays():
    return planted_essays()


@pytest.fixture(scope="session")
def essay_model(tiny_encoder, essays):
    return EssayModel(encoder=tiny_encoder, scale="1-7").fit(essays)


@pytest.fixture(scope="session")
def essay_model_folder(essay_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "essay-model"
    essay_model.save(folder)
    return folder


@dataclass
class Ran:
    code: int
    out: str
    err: str

    def refused(self, *words, code=2):
        """Whether the command ended with one error, which has all the words."""
        errors = [line for line in self.err.splitlines() if line.startswith("Error")]
        assert (self.code, len(errors), self.out) == (code, 1, ""), self.err
        assert [word for word in words if word not in errors[0]] == [], errors[0]
        return True


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        sys.stdout.flush()
        return Ran(ended.value.code or 0, *capsys.readouterr())

    return invoke


@pytest.fixture
def serve():
    """Starts a server on loopback with the given handler, and returns its address."""
    servers = []

    def start(handler):
        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def read(tmp_path):
    """Writes a file, and reads it as a table."""

    def write_and_read(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / name, **options)

    return write_and_read
