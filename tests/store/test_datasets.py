import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler

import pytest

from empathic.store.datasets import DATASETS


@pytest.fixture
def mirror(data, serve, tmp_path, monkeypatch):
    """A loopback server with a copy of the real files, and the list of requests it has had."""
    for name in DATASETS:
        shutil.copytree(data(name), tmp_path / "served" / name, copy_function=shutil.copyfile)
        (tmp_path / "served" / name).chmod(0o755)
    monkeypatch.setenv("EMPATHIC_DATA", str(tmp_path / "data"))
    requests = []

    class Files(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    return serve(partial(Files, directory=tmp_path / "served")), requests


@pytest.mark.parametrize("name", DATASETS)
def test_files_are_downloaded_once(name, mirror, run, tmp_path):
    url, requests = mirror
    for _ in range(2):
        ran = run("data", "fetch", name, "--mirror", url)
        assert ran.out.splitlines() == [
            str(tmp_path / "data" / name / f) for f in DATASETS[name].files
        ]
        assert DATASETS[name].terms in ran.err
    assert len(requests) == len(DATASETS[name].files)
    for file in DATASETS[name].files:
        assert (tmp_path / "data" / name / file).read_bytes() == (
            tmp_path / "served" / name / file
        ).read_bytes()


def test_a_wrong_or_missing_download_leaves_nothing(mirror, run, tmp_path):
    served = tmp_path / "served/news-reactions/messages.csv"
    served.write_bytes(served.read_bytes()[:-1])
    assert run("data", "fetch", "news-reactions", "--mirror", mirror[0]).refused("checksum", code=1)
    served.unlink()
    assert run("data", "fetch", "news-reactions", "--mirror", mirror[0]).refused("404", code=1)
    assert list((tmp_path / "data/news-reactions").iterdir()) == []


def test_an_edited_file_is_not_replaced(mirror, run, tmp_path):
    edited = tmp_path / "data/news-reactions/messages.csv"
    edited.parent.mkdir(parents=True)
    edited.write_text("my edits")
    assert run("data", "fetch", "news-reactions", "--mirror", mirror[0]).refused("Move it away")
    assert edited.read_text() == "my edits"


def test_an_unknown_name_lists_the_known_ones(run):
    assert run("data", "fetch", "nonesuch").refused(*DATASETS)
