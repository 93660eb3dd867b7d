"""A small SillyTavern data folder, and a scripted server on loopback that answers from it."""

import base64
import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from keyring.backend import KeyringBackend

from tests.formats.making import card, card_entry, cards_in, picture_with, text_chunk, world, world_entry

BOOKS = {
    "Realm": "crown", "Mill lore": "mill", "Recipes": "bread", "Diary": "secret", "Sailor": "ship",
    "Knight": "sword", "Forge": "anvil", "Unused": "mill",
}  # fmt: skip
SAID = ("Hello.", "The mill, the crown and my ship.", "Indeed.", "Bread, a secret, an anvil and a sword.")


def entry(uid, key, **more):
    return world_entry(uid, key=[key], comment=key.capitalize(), content=f"On {key}s, part {uid}.") | more


def message(name, text, **more):
    said = {"name": name, "is_user": name == "Sam", "is_system": False, "mes": text}
    return said | {"send_date": "2024-03-01T10:00:00.000Z"} | more


class Tavern:
    def __init__(self, root, user="data/default-user"):
        self.root, self.folder = root, root / user
        for name, key in BOOKS.items():
            self.put_book(name, entry(0, key), entry(1, f"old {key}"))
        stale = card_entry(content="A stale copy.")
        self.put_card("ada", card(stale, extensions={"world": "Mill lore"}))
        self.put_card("Bo v1.2", card(name="Bo", extensions={"world": "Forge"}))
        self.put_chat("chats/ada/First night", SAID, world_info="Diary", persona="sam.png")
        self.put_chat("chats/Bo v1.2/Smithy", ["Hm.", "A sword."], speaker="Bo")
        lines = [message("Sam", "The mill, the anvil."), message("Ada", "Mill, anvil."), message("Bo", "So.")]
        lines[-1]["send_date"] = "June 5, 2023 3:04pm"  # as older versions wrote it
        self.put("group chats/crew-1.jsonl", "\n".join(map(json.dumps, lines)))
        group = {"id": "17", "name": "Crew", "members": ["ada.png", "Bo v1.2.png"], "chats": ["crew-1"]}
        self.put("groups/17.json", group | {"chat_id": "crew-1", "chat_metadata": {"world_info": "Diary"}})
        for at, name in enumerate(("group chats/crew-1", "chats/Bo v1.2/Smithy", "chats/ada/First night")):
            os.utime(self.folder / f"{name}.jsonl", (1.7e9 + at, 1.7e9 + at))
        self.put("settings.json", _settings())

    def put(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = json.dumps(content) if isinstance(content, dict) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def get(self, name):
        return json.loads((self.folder / name).read_bytes())

    def put_book(self, name, *entries):
        self.put(f"worlds/{name}.json", world(*entries))

    def put_card(self, name, document):
        self.put(f"characters/{name}.png", picture_with(text_chunk("chara", document)))

    def card(self, name):
        return cards_in((self.folder / f"characters/{name}.png").read_bytes())[0][1]

    def put_chat(self, name, texts, speaker="Ada", **metadata):
        header = {"chat_metadata": metadata, "user_name": "unused", "character_name": "unused"}
        lines = [message("Sam" if row % 2 else speaker, text) for row, text in enumerate(texts)]
        self.put(f"{name}.jsonl", "\n".join(map(json.dumps, [header, *lines])))

    def texts(self, book):
        return [each["content"] for each in self.get(f"worlds/{book}.json")["entries"].values()]

    @contextmanager
    def editing(self, name):
        document = self.get(name)
        yield document
        self.put(name, document)


def _settings():
    to_bo = {"type": "character", "id": "Bo v1.2.png"}
    lore = {"globalSelect": ["Realm"], "charLore": [{"name": "ada", "extraBooks": ["Recipes"]}]}
    return {
        "username": "Una", "user_avatar": "una.png", "main_api": "textgenerationwebui",
        "max_context": 4096, "amount_gen": 96,
        "world_info_settings": {
            "world_info": lore, "world_info_depth": 3, "world_info_budget": 40, "world_info_recursive": False,
            "world_info_include_names": True, "world_info_match_whole_words": True,
            "world_info_character_strategy": 1,
        },
        "power_user": {
            "tokenizer": 0, "default_persona": None,
            "personas": {"sam.png": "Sam", "kay.png": "Kay", "una.png": "Una"},
            "persona_descriptions": {
                "sam.png": {"description": "A sailor.", "lorebook": "Sailor"},
                "kay.png": {"lorebook": "Knight", "connections": [to_bo]},
                "una.png": {"description": "", "lorebook": ""},
            },
            "persona_description": "", "persona_description_lorebook": "",
        },
    }  # fmt: skip


class MemoryKeyring(KeyringBackend):
    priority = 1

    def __init__(self):
        super().__init__()
        self.held = {}

    def get_password(self, service, username):
        return self.held.get((service, username))

    def set_password(self, service, username, password):
        self.held[service, username] = password

    def delete_password(self, service, username):
        del self.held[service, username]


@contextmanager
def using_keyring(backend):
    """So that no test reaches the machine's own."""
    import keyring.core

    earlier = keyring.get_keyring()
    keyring.set_keyring(backend)
    try:
        yield backend
    finally:
        keyring.set_keyring(earlier)


class Server(ThreadingHTTPServer):
    """`script` may answer a route in the server's place, with a status, a body and headers."""

    def __init__(self, tavern=None, account=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.tavern, self.account, self.token = tavern, account, "t0"
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.script = lambda route: None
        self.requests = []
        # With `users`, which holds each handle's password, it has user accounts.
        self.users, self.is_discreet, self.signed_in = None, False, {}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that gave up is no fault."""

    def answer(self, route, body, headers):
        self.requests.append(route)
        if scripted := self.script(route):
            return scripted
        if self.account and headers["Authorization"] != f"Basic {base64.b64encode(self.account).decode()}":
            return 401, b"<h1>Unauthorized</h1>", {"WWW-Authenticate": 'Basic realm="SillyTavern"'}
        if route == "/csrf-token":
            return 200, {"token": self.token}, {"Set-Cookie": f"session={self.token}; path=/"}
        if self.users is not None and (answer := self._about_accounts(route, body, headers["Cookie"])):
            return answer
        if route.startswith(("/characters/", "/user/files/", "/User%20Avatars/")):
            path = self.tavern.folder / unquote(unquote(route[1:]))
            return (
                (200, path.read_bytes(), {})
                if path.exists() and path.name[0] != "."
                else (404, b"Not Found", {})
            )
        if (headers["X-CSRF-Token"], headers["Cookie"]) != (self.token, f"session={self.token}"):
            return 403, b"<pre>Invalid CSRF token.</pre>", {}
        return 200, self._api(route.removeprefix("/api/"), json.loads(body)), {}

    def _about_accounts(self, route, body, cookie):
        if route == "/api/users/list":
            rows = [
                {"handle": handle, "name": handle.title(), "password": bool(password)}
                for handle, password in self.users.items()
            ]
            return (204, b"", {}) if self.is_discreet else (200, rows, {})
        if route == "/api/users/login":
            asked = json.loads(body)
            if self.users.get(asked["handle"]) != asked["password"]:
                return 403, {"error": "Refused"}, {}
            self.signed_in[cookie] = asked["handle"]
            return 200, {"handle": asked["handle"]}, {}
        return None if cookie in self.signed_in else (403, b"Forbidden", {})

    def _api(self, route, asked):
        tavern, files = self.tavern, self.tavern.folder.glob
        match route:
            case "settings/get":
                return {"settings": (tavern.folder / "settings.json").read_text(encoding="utf-8")}
            case "settings/save":
                tavern.put("settings.json", asked)
            case "worldinfo/list":
                return [{"file_id": each.stem, "name": "Its inner name"} for each in files("worlds/*.json")]
            case "worldinfo/get":
                name = f"worlds/{asked['name']}.json"
                return tavern.get(name) if (tavern.folder / name).exists() else {"entries": {}}
            case "characters/export":
                return (tavern.folder / "characters" / asked["avatar_url"]).read_bytes()
            case "characters/merge-attributes":
                held = tavern.card(stem := asked["avatar"][:-4])
                extensions = held["data"].get("extensions", {}) | asked["data"]["extensions"]
                held["data"] |= asked["data"] | {"extensions": extensions}
                tavern.put_card(stem, held)
            case "worldinfo/edit":
                tavern.put(f"worlds/{asked['name']}.json", asked["data"])
            case "characters/all":
                cards = ((each.name, cards_in(each.read_bytes())[0][1]) for each in files("characters/*"))
                return [{"avatar": name, "name": each["data"]["name"]} for name, each in cards]
            case "groups/all":
                return [tavern.get(each) for each in files("groups/*")]
            case "chats/recent":
                return list(map(_recent, sorted(files("**/*.jsonl"), key=lambda each: -each.stat().st_mtime)))
            case "chats/get":
                return _lines(tavern.folder / f"chats/{asked['avatar_url'][:-4]}/{asked['file_name']}.jsonl")
            case "chats/group/get":
                return _lines(tavern.folder / f"group chats/{asked['id']}.jsonl")
        return {"ok": True}


def _lines(path):
    return list(map(json.loads, path.read_bytes().splitlines())) if path.exists() else []


def _recent(path):
    owner = {"group": "17"} if path.parent.name == "group chats" else {"avatar": f"{path.parent.name}.png"}
    last = _lines(path)[-1]
    return {"file_name": path.name, "mes": last["mes"], "last_mes": last["send_date"]} | owner


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        status, body, headers = self.server.answer(self.path, sent, self.headers)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass
