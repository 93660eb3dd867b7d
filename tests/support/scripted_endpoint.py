"""An OpenAI-compatible server on loopback that answers as it is told to, and a keyring in memory."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import keyring
from keyring.backend import KeyringBackend

HANG = "hang"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        server.requests.append((self.path, self.headers.get("Authorization"), body))
        step = server.script.pop(0) if server.script else (200, letter_counts(body["input"]), {})
        step = step(body) if callable(step) else step
        if step == HANG:
            server.closing.wait()
            return
        status, answer, headers = step
        data = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *_):
        pass


def letter_counts(texts):
    """Last text first, as the protocol allows."""
    rows = [{"index": n, "embedding": [1, *map(text.count, "aeiou")]} for n, text in enumerate(texts)]
    return {"data": rows[::-1]}


@contextmanager
def scripted_endpoint(*script):
    """Each step is HANG, (status, answer, headers) or a function of the body. Then it embeds."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.requests, server.closing = list(script), [], threading.Event()
        server.address = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


class KeyringInMemory(KeyringBackend):
    priority = 0

    def __init__(self):
        self.passwords = {}

    def get_password(self, service, username):
        return self.passwords.get(username)

    def set_password(self, service, username, password):
        self.passwords[username] = password

    def delete_password(self, service, username):
        del self.passwords[username]


def use_keyring_in_memory(monkeypatch):
    backend = KeyringInMemory()
    monkeypatch.setattr(keyring.core, "get_keyring", lambda: backend)
    return backend
