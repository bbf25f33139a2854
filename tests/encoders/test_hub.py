"""The hub client reads its settings on import, so these tests start the command afresh."""

import os
import socket
import subprocess
import sys
from http.server import BaseHTTPRequestHandler

from empathic.encoders.checkpoint import locate
from empathic.encoders.encoder import DEFAULT_ENCODER
from empathic.stories.demo import EXAMPLES

RANK = [
    "stories",
    "rank",
    EXAMPLES / "stories.csv",
    "--reader-story",
    "I like my park.",
    "--no-cache",
]


def command(*arguments, **environment):
    return subprocess.run(
        [sys.executable, "-m", "empathic", *arguments],
        env=os.environ | environment,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def test_an_unreachable_hub_gives_one_message_and_harms_no_output(tmp_path):
    out = tmp_path / "ranked.csv"
    out.write_text("earlier work")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        ran = command(*RANK, "--out", out, HF_ENDPOINT=hub, HF_HUB_CACHE=str(tmp_path / "hub"))
    (message,) = ran.stderr.splitlines()
    assert ran.returncode == 1
    assert DEFAULT_ENCODER in message
    assert "--encoder FOLDER" in message
    assert out.read_text() == "earlier work"


def test_a_warm_model_cache_makes_no_request(serve, tmp_path):
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def handle(self):
            requests.append(self.rfile.readline())

    locate(DEFAULT_ENCODER)
    hub = serve(Hub)
    assert command(*RANK, HF_ENDPOINT=hub).returncode == 0
    assert requests == []
    command(*RANK, HF_ENDPOINT=hub, HF_HUB_CACHE=str(tmp_path))
    assert requests  # so the server would have seen one
