"""The link against the real SillyTavern, on loopback. See docs/sillytavern-link.md."""

import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from studio.common.errors import StudioError
from studio.common.progress import Progress
from studio.project.project import Project
from studio.services.sillytavern.folder import FolderInstall, user_folders
from studio.services.sillytavern.http import Connection, PasswordRefused, SignIn, SignInNeeded
from studio.services.sillytavern.server import ServerInstall
from studio.workflows.tree.books import add_book
from tests.formats.making import PICTURE, card, card_entry
from tests.support.linked import Linked
from tests.support.paths import PEER_HOME, PEER_INSTALL
from tests.support.tavern import Tavern, entry

pytestmark = pytest.mark.skipif(not os.environ.get("LORE_STUDIO_PEER"), reason="set LORE_STUDIO_PEER=1")

ACCOUNT = ("sam", "pä ss")
OFFLINE = {
    "listenAddress": {"ipv4": "127.0.0.1", "ipv6": "[::1]"},
    "whitelistDockerHosts": False,
    "browserLaunch": {"enabled": False},
    "enableDownloadableTokenizers": False,
    "enableServerPluginsAutoUpdate": False,
    "extensions": {"enabled": False, "autoUpdate": False, "models": {"autoDownload": False}},
}
# It asks for a password only when it is told to listen.
BASIC = {
    "listen": True,
    "basicAuthMode": True,
    "basicAuthUser": {"username": ACCOUNT[0], "password": ACCOUNT[1]},
}
CHATS = [
    {"group": "17", "chat": "crew-1"},
    {"avatar": "ada.png", "chat": "First night"},
    {"avatar": "Bo v1.2.png", "chat": "Smithy"},
]


@pytest.fixture
def tavern(tmp_path):
    assert PEER_INSTALL.is_dir(), "Run tests/peer/sillytavern once, which installs it."
    made = Tavern(tmp_path / "tavern")
    fresh, own = (
        json.loads((PEER_INSTALL / "default/content/settings.json").read_bytes()),
        made.get("settings.json"),
    )
    own["power_user"] = fresh["power_user"] | own["power_user"]
    made.put("settings.json", fresh | own | {"firstRun": False})
    for avatar in own["power_user"]["personas"]:
        made.put(f"User Avatars/{avatar}", PICTURE)
    return made


@contextmanager
def running(tavern, config):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (path := tavern.root / "config.yaml").write_text(json.dumps(OFFLINE | config))
    options = ["--port", str(port), "--dataRoot", tavern.root / "data", "--configPath", path]
    with subprocess.Popen(
        ["node", "server.js", *options], cwd=PEER_INSTALL, stdout=subprocess.DEVNULL
    ) as server:
        try:
            for _ in range(600):
                assert server.poll() is None, "SillyTavern did not start"
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.25)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def its_own_scans(address):
    command = ["node", Path(__file__).with_name("open_chats.mjs"), address, *ACCOUNT, json.dumps(CHATS)]
    environment = {**os.environ, "PEER_HOME": str(PEER_HOME)}
    return json.loads(
        subprocess.run(command, check=True, stdout=subprocess.PIPE, env=environment, timeout=300).stdout
    )


def our_scans(linked):
    for each in CHATS:
        setup = linked.bring(each["chat"]).setup
        request, fired = linked.request(setup), [turn["fired"] for turn in linked.turns(setup)]
        yield {"persona": request.persona.name, "size": request.profile.context, "fired": fired}


def test_a_linked_chat_replays_as_sillytavern_scans_it(tavern, tmp_path):
    tavern.put_book("Realm", entry(0, "crown"), entry(1, "crown", content="Long. " * 900, order=1))
    tavern.put_book("ReZero", entry(0, "sword"))
    tavern.put_card("Bo v1.2", card(card_entry(content="Old."), name="Bo", extensions={"world": "Re:Zero"}))
    for name in ("100% Wolf", ".hack Kite"):
        tavern.put_card(name, card(name=name))
    with running(tavern, BASIC) as address, Project.create(tmp_path / "a.lore", []) as project:
        for account in (("", ""), ("sam", "wrong")):
            with pytest.raises(PasswordRefused):
                ServerInstall(address, *account).settings()
        linked = Linked(project, server := ServerInstall(address, *ACCOUNT))
        assert [each.name for each in server.listing().chats] == ["First night", "Smithy", "crew-1"]

        linked.bring("Unused")
        linked.write("Unused", 0, "Sent from the studio.")
        assert b"On mills" in linked.send("Unused").read_bytes()
        assert tavern.texts("Unused")[0] == "Sent from the studio."
        project.apply(add_book(project.library, "Neu ü"))
        assert linked.send("Neu ü") is None and "Neu ü" in server.book_names()
        assert not linked.prepare("Unused").differences
        assert server.read_card("100% Wolf.png") and server.read_card(".hack Kite.png")
        assert server.read_card(".gone.png") is None
        assert not linked.bring("Bo").notices
        linked.write("ReZero", 0, "New.")
        linked.send("ReZero")
        inside = tavern.card("Bo v1.2")["data"]["character_book"]
        assert (inside["name"], [each["content"] for each in inside["entries"]]) == ("Re:Zero", ["New."])
        tavern.put("worlds/Torn.json", "{")
        with pytest.raises(StudioError, match="cannot be read"):
            server.write_book("Torn", b'{"entries": {}}', replacing=None)
        server.bind_book_to_persona("Unused", "una.png")
        server.bind_book_to_character("Knight", "ada.png")

        ours = list(our_scans(linked))
        with Project.create(tmp_path / "b.lore", []) as other:
            assert list(our_scans(Linked(other, FolderInstall(*user_folders(tavern.root))))) == ours
        # SillyTavern labels an entry with the linked name, and the studio with the file's.
        assert ours == json.loads(json.dumps(its_own_scans(address)).replace("Re:Zero.", "ReZero."))
        assert "Unused.0" in ours[0]["fired"][0] and "Knight.0" in ours[1]["fired"][1]
        assert "ReZero.0" in ours[2]["fired"][-1]


@pytest.mark.parametrize("is_discreet", [False, True])
def test_an_account_signs_in_and_has_its_own_files(tavern, is_discreet):
    tavern.put("user/files/100% true.txt", "Attached.")
    with running(tavern, BASIC | {"enableUserAccounts": True, "enableDiscreetLogin": is_discreet}) as address:
        kay = {"handle": "kay", "name": "Kay", "password": "pä ss 2"}
        admin = Connection(address, *ACCOUNT, SignIn("default-user"))
        admin.post("/api/users/create", json.dumps(kay).encode(), Progress())
        for sign_in in (None, SignIn("kay"), SignIn("kay", "wrong")):
            with pytest.raises(SignInNeeded) as refusal:
                ServerInstall(address, *ACCOUNT, sign_in=sign_in).listing()
            offered = {each.handle: each.has_password for each in refusal.value.accounts}
            assert offered == ({} if is_discreet else {"default-user": False, "kay": True})
        first = ServerInstall(address, *ACCOUNT, sign_in=SignIn("default-user"))
        assert first.read_attachment("/user/files/100% true.txt") == b"Attached."
        assert first.read_card("ada.png") and "Realm" in first.book_names()
        second = ServerInstall(address, *ACCOUNT, sign_in=SignIn("kay", kay["password"]))
        assert not second.listing().chats and "Realm" not in second.book_names()
        assert [each.name for each in user_folders(tavern.root)] == ["default-user", "kay"]


def test_its_whitelist_is_recognised(tavern):
    config = {"whitelist": ["::1", "127.0.0.2"]}
    with running(tavern, config) as address, pytest.raises(StudioError, match="whitelist blocks"):
        ServerInstall(address).listing()
