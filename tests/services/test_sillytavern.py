import logging
import threading

import pytest
from keyring.backends import fail

from studio.common.errors import StudioError
from studio.common.progress import Cancelled
from studio.formats.sillytavern.settings import InstallSettings
from studio.services.sillytavern import http
from studio.services.sillytavern.folder import FolderInstall, user_folders
from studio.services.sillytavern.install import ChangedMeanwhile
from studio.services.sillytavern.link import PASSWORD_VARIABLE, InstallLink, remember_link, remembered_link
from studio.services.sillytavern.server import ServerInstall
from tests.support.tavern import BOOKS, SAID, MemoryKeyring, Server, Tavern, using_keyring

EMPTY = b'{"entries": {}}'


@pytest.fixture
def tavern(tmp_path):
    return Tavern(tmp_path / "Silly Tavern")


@pytest.fixture
def server(tavern):
    with Server(tavern) as running:
        yield running


@pytest.fixture(params=["folder", "server"])
def install(request, tavern, server):
    return FolderInstall(tavern.folder) if request.param == "folder" else ServerInstall(server.address)


def test_any_level_of_an_install_leads_to_its_users(tavern, tmp_path):
    for chosen in (tavern.root, tavern.root / "data", tavern.folder):
        assert user_folders(chosen) == [tavern.folder]
    old, other = Tavern(tmp_path / "old", "public"), Tavern(tavern.root, "data/ann")
    Tavern(tavern.root, "public")  # left over from before an update
    assert user_folders(old.root) == [old.folder]
    assert user_folders(tavern.root) == [tavern.folder, other.folder]
    with pytest.raises(StudioError, match="has no SillyTavern data"):
        user_folders(tavern.folder / "worlds")
    with pytest.raises(StudioError, match="no such folder"):
        user_folders(tmp_path / ("x" * 400))


def test_everything_is_listed_with_the_newest_chat_first(install):
    listing = install.listing()
    assert [(chat.owner.name, chat.name, chat.last_message) for chat in listing.chats] == [
        ("Ada", "First night", SAID[-1]),
        ("Bo", "Smithy", "A sword."),
        ("Crew", "crew-1", "So."),
    ]
    assert all(chat.at for chat in listing.chats)
    assert [each.name for each in listing.characters] == ["Ada", "Bo"]
    assert [each.name for each in listing.personas] == ["Sam", "Kay", "Una"]
    assert [each.name for each in listing.books] == sorted(BOOKS)


def test_damaged_files_do_not_spoil_the_listing(tavern):
    for name in ("characters/torn.png", "groups/torn.json", "chats/ada/torn.jsonl"):
        tavern.put(name, b'{"\xff')
    listing = FolderInstall(tavern.folder).listing()
    assert (len(listing.chats), listing.characters[-1].name) == (4, "torn")


def test_a_persona_is_the_chats_else_the_characters_else_the_default_else_the_active(tavern):
    def persona(avatar, **metadata):
        return FolderInstall(tavern.folder).settings().persona_for(avatar, metadata).name

    assert persona("Bo v1.2.png", persona="sam.png") == "Sam"
    assert persona("Bo v1.2.png", persona="deleted.png") == "Kay"
    assert persona("ada.png") == "Una"
    with tavern.editing("settings.json") as settings:
        settings["power_user"]["default_persona"] = "sam.png"
    assert (persona("ada.png"), persona("Bo v1.2.png")) == ("Sam", "Kay")


@pytest.mark.parametrize(
    ("source", "model", "nearest"),
    [
        ("openai", "gpt-4o-mini", ("o200k_base", True)),
        ("openrouter", "openai/gpt-4.1", ("cl100k_base", True)),
        ("openai", "gpt-4-turbo", ("cl100k_base", True)),
        ("claude", "claude-x", ("claude", True)),
    ],
)
def test_chat_completion_has_its_own_size_and_tokenizer(source, model, nearest):
    own = f'"chat_completion_source": "{source}", "{source}_model": "{model}"'
    sizes = '"openai_max_context": "16000", "openai_max_tokens": 300'
    settings = InstallSettings(
        f'{{"main_api": "openai", "max_context": 1, "oai_settings": {{{own}, {sizes}}}}}'.encode()
    )
    assert (settings.prompt_size(), settings.tokenizer()) == (15700, nearest)


def test_a_write_keeps_a_backup_and_never_replaces_what_it_has_not_seen(install, tavern):
    seen = install.read_book("Realm")
    backup = install.write_book("Realm", EMPTY, replacing=seen)
    assert (backup.name, backup.read_bytes(), tavern.texts("Realm")) == ("Realm.json", seen, [])
    assert not backup.is_relative_to(tavern.root)
    for name, believed in (("Realm", seen), ("Diary", None), ("Missing", seen)):
        with pytest.raises(ChangedMeanwhile):
            install.write_book(name, EMPTY, replacing=believed)
    assert install.write_book("Realm", seen, replacing=install.read_book("Realm")) != backup
    assert install.write_book("Neu ü 1.5", EMPTY, replacing=None) is None
    assert sorted(each.stem for each in (tavern.folder / "worlds").iterdir()) == sorted([*BOOKS, "Neu ü 1.5"])


@pytest.mark.parametrize("name", ["../settings", "..\\settings", "a/b", "", "..", "C:x", "a\0"])
def test_a_name_never_leads_out_of_the_folder(install, name):
    assert install.read_book(name) is None
    assert install.read_card(f"{name}/../ada.png") is None
    with pytest.raises(StudioError, match="cannot be the name"):
        install.write_book(name, EMPTY, replacing=None)


def test_binding_touches_no_other_setting(install, tavern):
    expected = tavern.get("settings.json")
    power_user, lore = expected["power_user"], expected["world_info_settings"]["world_info"]["charLore"]
    with pytest.raises(StudioError, match="already has the book “Sailor”"):
        install.bind_book_to_persona("Diary", "sam.png")
    install.bind_book_to_persona("Diary", "sam.png", replace=True)
    power_user["persona_descriptions"]["sam.png"]["lorebook"] = "Diary"
    assert tavern.get("settings.json") == expected

    install.bind_book_to_persona("Forge", "una.png")  # the active one
    power_user["persona_descriptions"]["una.png"]["lorebook"] = "Forge"
    power_user["persona_description_lorebook"] = "Forge"
    for avatar in ("ada.png", "ada.png", "Bo v1.2.png"):
        install.bind_book_to_character("Diary", avatar)
    lore[0]["extraBooks"].append("Diary")
    lore.append({"name": "Bo v1.2", "extraBooks": ["Diary"]})
    for bind in (install.bind_book_to_persona, install.bind_book_to_character):
        for book, avatar in (("Diary", "nobody.png"), ("Missing", "ada.png")):
            with pytest.raises(StudioError, match="SillyTavern has no"):
                bind(book, avatar)
    assert tavern.get("settings.json") == expected


@pytest.mark.parametrize(
    ("route", "answer", "words"),
    [
        ("/", (401, b""), "asks for a user name and password"),
        ("/", (403, b"<p>Add your address to the whitelist"), "whitelist blocks this computer"),
        ("/", (403, b""), "whitelist blocks this computer"),
        ("/", (403, b"Forbidden"), "forbids access"),
        ("/api", (403, b"Forbidden"), "user accounts enabled"),
        ("/", (200, b"<html>A blog</html>"), "it is not SillyTavern"),
        ("/", (404, b""), "it is not SillyTavern"),
        ("/api", (200, b"[]"), "it is not SillyTavern"),
        ("/api/chats", (404, b""), "may be too old"),
        ("/api", (500, b""), "failed with error 500"),
    ],
)
def test_each_refusal_says_what_it_is(server, route, answer, words):
    server.script = lambda asked: (*answer, {}) if asked.startswith(route) else None
    with pytest.raises(StudioError, match=words) as refusal:
        ServerInstall(server.address).listing()
    assert str(refusal.value).startswith(server.address)


def test_silence_a_stopped_server_a_restart_and_cancelling(server, monkeypatch):
    install = ServerInstall(server.address)
    assert server.requests == []
    install.settings()
    server.token = "after-a-restart"
    assert install.settings().global_books() == ["Realm"]

    server.script = lambda route: install.progress.cancelled.set()
    with pytest.raises(Cancelled):
        install.listing()
    released = threading.Event()
    server.script = lambda route: released.wait() and None
    with monkeypatch.context() as patch, pytest.raises(StudioError, match="no answer came in time"):
        patch.setattr(http, "SILENCE_SECONDS", 0.05)
        ServerInstall(server.address).settings()
    released.set()
    with Server() as stopped:
        pass
    with pytest.raises(StudioError, match="nothing answers there"):
        ServerInstall(stopped.address).settings()


def test_the_password_goes_to_its_own_server_alone(server, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    server.account = "sam:pä:ss".encode()
    with Server() as elsewhere:
        monkeypatch.setenv("ALL_PROXY", elsewhere.address)
        monkeypatch.setenv("HTTP_PROXY", elsewhere.address)
        assert ServerInstall(server.address, "sam", "pä:ss").book_names()
        with pytest.raises(http.PasswordRefused, match="refused the user name or password"):
            ServerInstall(server.address, "sam", "wrong").book_names()
        server.script = lambda route: (307, b"", {"Location": elsewhere.address + route})
        with pytest.raises(StudioError, match=f"redirects to {elsewhere.address},"):
            ServerInstall(server.address, "sam", "pä:ss").book_names()
    assert elsewhere.requests == []
    assert "pä:ss" not in caplog.text and "Basic c2Ft" not in caplog.text


def test_addresses_as_people_type_them():
    assert http.clean_address(" LocalHost:8000/ ") == "http://localhost:8000"
    assert http.clean_address("https://[::1]/tavern/?x=1#top") == "https://[::1]/tavern"
    for typed in ("", "ftp://a", "http://a:hunter2", "http://[", "a b", "http://sam:hunter2@localhost"):
        with pytest.raises(StudioError) as refusal:
            http.clean_address(typed)
        assert "hunter2" not in str(refusal.value)


def test_the_link_is_remembered_and_its_password_kept_apart(monkeypatch):
    link = InstallLink("http://localhost:8000", "sam")
    with using_keyring(fail.Keyring()):
        assert (link.secret.store("hunter2"), link.secret.read()) == (False, None)
    with using_keyring(MemoryKeyring()) as keyring:
        assert remembered_link() is None
        remember_link(link)
        assert link.secret.store("hunter2")
        assert remembered_link().secret.read() == "hunter2"
        assert InstallLink("http://localhost:8001", "sam").secret.read() is None
        monkeypatch.setenv(PASSWORD_VARIABLE, "other")
        assert link.secret.read() == "hunter2"
        monkeypatch.setenv(f"{PASSWORD_VARIABLE}_ADDRESS", "localhost:8000")
        assert link.secret.read() == "other"
        remember_link(None)
        assert (remembered_link(), keyring.held) == (None, {})


@pytest.mark.parametrize("name", ["100% Wolf", "a%20b #1", ".hack Kite"])
def test_cards_with_awkward_names_are_read(install, tavern, name):
    tavern.put_card(name, tavern.card("ada"))
    assert install.read_card(f"{name}.png") == install.read_card("ada.png")


def test_of_several_connected_personas_the_first_described_is_used(tavern):
    with tavern.editing("settings.json") as settings:
        described = settings["power_user"]["persona_descriptions"]
        described["una.png"]["connections"] = described["kay.png"]["connections"]
    assert FolderInstall(tavern.folder).settings().persona_for("Bo v1.2.png", {}).name == "Kay"


def test_settings_that_are_not_unicode_are_not_rewritten(tavern):
    path = tavern.folder / "settings.json"
    path.write_bytes(
        before := path.read_bytes().replace(b"A sailor.", "Un marin âgé, né à Brest.".encode("cp1252"))
    )
    with pytest.raises(StudioError, match="not changed in place"):
        FolderInstall(tavern.folder).bind_book_to_character("Diary", "ada.png")
    assert path.read_bytes() == before
