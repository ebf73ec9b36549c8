"""Asking a small language model that `transformers serve` runs on this machine."""

import os
import socket
import subprocess
import sys
import time
from importlib.util import find_spec

import pytest

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
NEEDED = ("openai", "torch", "transformers", "accelerate", "fastapi", "uvicorn")


@pytest.fixture
def url(tmp_path):
    if not all(map(find_spec, NEEDED)):
        pytest.skip("Install the llm extra and transformers[serving] to run this.")
    from huggingface_hub import try_to_load_from_cache

    if not isinstance(try_to_load_from_cache(MODEL, "model.safetensors"), str):
        pytest.skip(f"Download {MODEL} from Hugging Face to run this.")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    serve = [sys.executable, "-m", "transformers.cli.transformers", "serve", MODEL]
    serve += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
    with (
        (log := tmp_path / "server.log").open("w") as out,
        subprocess.Popen(serve, env=environment, stdout=out, stderr=out) as server,
    ):
        try:
            deadline = time.monotonic() + 240
            while not is_listening(port):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_each_reply_of_a_real_model_is_stored_or_counted(url, new_study, command):
    study = new_study(train=3, test=0)

    asked = command("ask", "pilot", "--url", url, "--model", MODEL, "--retries", 0)

    who = study.annotators.get(name=MODEL, kind="model")
    rambles = list(who.unreadable_replies.values_list("text", flat=True))
    assert (asked["answered"], asked["unreadable"]) == (who.judgments.count(), len(rambles))
    assert asked["answered"] + asked["unreadable"] == 3
    assert asked["answered"], rambles  # So small a model may ramble at times, and is often wrong.
