"""A real `tdgammon serve`, and a client for it."""

import json
import re
import signal
import subprocess
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from support import command


class Client:
    def __init__(self, port, folder):
        self.port, self.folder, self.url = port, folder, f"http://127.0.0.1:{port}/"

    def send(self, path, body=None, method=None, **headers):
        """The status, and the answer. A body that is not bytes goes as JSON."""
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=200)) as connection:
            method = method or ("GET" if body is None else "POST")
            headers = {"Content-Type": "application/json"} | headers
            connection.request(method, f"/api/{path}", content, headers)
            response = connection.getresponse()
            is_json = "json" in response.headers["content-type"]
            return response.status, (json.loads if is_json else bytes)(response.read())

    def __call__(self, path, body=None, method=None):
        status, answer = self.send(path, body, method)
        assert status == 200, answer
        return answer

    def decide(self, match, kind, **more):
        return self(f"matches/{match['key']}", {"revision": match["revision"], "kind": kind} | more)

    def begin(self, seed=0, **choices):
        """The secret seed is replaced in the saved file, so that the test repeats."""
        match = self("matches", {"level": "expert"} | choices)
        file = self.folder / f"{match['key']}.mat"
        file.write_text(re.sub(r'Seed "\d+"', f'Seed "{seed}"', file.read_text()))
        return self.decide(match, "start")

    def result(self, job):
        while not (status := self(f"jobs/{job}"))["done"]:
            time.sleep(0.05)
        return status["result"]


@contextmanager
def serving(folder, *flags, port=0):
    arguments = command("serve", "--no-browser", "--port", port, "--folder", folder, *flags)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(arguments, **pipes) as process:
        try:
            address = re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())
            assert address, process.stderr.read()
            yield Client(int(address[1]), folder)
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()


def any_decision(match, rng):
    if match["between_games"]:
        return {"kind": "start"}
    if match["state"]["doubled"]:
        return {"kind": "take"}
    if not match["steps"]:
        return {"kind": "roll"}
    steps, branches = [], match["steps"][-1]
    while branches:
        step, _, node = rng.choice(branches)
        steps.append(step[:2])
        branches = match["steps"][node]
    return {"kind": "play", "steps": steps}
