"""A Jupyter server of the test's own, on a free port of this machine."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from http.client import HTTPConnection


@contextmanager
def jupyter_server(module_and_arguments, scratch, cwd=None):
    """Yield a function that asks the server for a path, and returns its JSON or its redirect."""
    runtime, log = scratch / "runtime", scratch / "server.log"
    options = ["--no-browser", "--ip=127.0.0.1", "--port=0"]
    with log.open("wb") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", *module_and_arguments, *options],
            cwd=cwd,
            env=os.environ | {"JUPYTER_RUNTIME_DIR": str(runtime)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )

    def details():
        return json.loads(next(runtime.glob("jpserver-*.json")).read_bytes())

    def request(path, method="GET"):
        info = details()
        connection = HTTPConnection("127.0.0.1", info["port"], timeout=120)
        connection.request(method, f"/{path}", headers={"Authorization": f"token {info['token']}"})
        with connection.getresponse() as response:
            assert response.status < 400, log.read_text(encoding="utf-8")
            return response.headers["Location"] if response.status == 302 else json.load(response)

    request.address = lambda path: "http://127.0.0.1:{port}/{}?token={token}".format(
        path, **details()
    )
    try:
        deadline = time.monotonic() + 180
        # The server logs that it is running before it has written this file.
        while not any(path.read_bytes().endswith(b"}") for path in runtime.glob("jpserver-*.json")):
            assert process.poll() is None and time.monotonic() < deadline, log.read_bytes()
            time.sleep(0.2)
        yield request
    finally:
        process.terminate()
        process.wait(timeout=60)
