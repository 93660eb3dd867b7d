"""What a chat brings beyond its books: settings, the group, attachments and default prompts."""

import json
from dataclasses import replace

import pytest

from studio.formats.sillytavern.settings import read_settings
from studio.lore.profile import Profile
from studio.project.edit import Edit
from studio.tokens import install
from tests.formats.making import card
from tests.support.tavern import message

SCRIPT = {"scriptName": "Quiet", "findRegex": "/loud/", "replaceString": "", "placement": [1]}


def test_the_profile_follows_the_file_keeps_its_own_settings_and_holds_no_secret(linked, tavern):
    with tavern.editing("settings.json") as settings:
        settings["extension_settings"] = {
            "regex": [SCRIPT],
            "note": {"default": "Rain."},
            "tts": {"key": "s3cret"},
        }
        settings["oai_settings"] = {"proxy_password": "s3cret"}
    profile = linked.library.get(Profile, linked.bring("First night").setup.profile_id)
    assert (profile.settings["regex_scripts"], profile.settings["note"]) == ([SCRIPT], "Rain.")
    assert "s3cret" not in repr(list(linked.library.everything()))

    own = {"clock": "2025-03-14 15:09", "chat_variables": {"a": 1}}
    linked.project.apply(Edit("set", [replace(profile, settings={**profile.settings, **own, "depth": 9})]))
    with tavern.editing("settings.json") as settings:
        del settings["extension_settings"]
    now = linked.request(linked.bring("First night").setup).profile.settings
    assert own.items() <= now.items() and now["depth"] == 3 and "note" not in now


def test_a_persona_that_is_not_the_active_one_brings_its_own_position(linked, tavern):
    with tavern.editing("settings.json") as settings:
        settings["power_user"] |= {"persona_description_position": 2, "persona_description_role": 1}
        settings["power_user"]["persona_descriptions"]["sam.png"] |= {"position": 4, "depth": 7}
    for chat, expected in (("First night", [4, 7, 0]), ("crew-1", [2, None, 1])):
        held = linked.request(linked.bring(chat).setup).profile.settings
        assert [held.get(f"persona_{name}") for name in ("position", "depth", "role")] == expected


def test_a_group_brings_its_file_and_every_member(linked, tavern):
    tavern.put_card("ada2", card(name="Ada"))
    tavern.put_card("Cy", card(name="Cy"))
    with tavern.editing("groups/17.json") as group:
        group["members"] += ["ada2.png", "Cy.png"]
        group |= {"disabled_members": ["Cy.png"], "generation_mode": 1}
    request = linked.request(setup := linked.bring("crew-1").setup)
    assert [each.file_name for each in request.cards] == ["ada", "Bo v1.2", "ada2", "Cy"]
    wanted = {key: group[key] for key in ("id", "name", "members", "disabled_members", "generation_mode")}
    carried = linked.library.transcript(setup.chat_id).chat.carried
    assert carried == {"group": wanted, "chat_metadata": {"world_info": "Diary"}}


def test_attachments_get_their_text_from_uploaded_files_alone(linked, tavern):
    tavern.put("user/files/1_a b.txt", "The crown é.")
    tavern.put("secrets.json", "{}")
    urls = [
        "/user/files/1_a b.txt",
        "/user/files/gone.txt",
        "/secrets.json",
        "/user/files/../../secrets.json",
    ]
    files = [*({"url": url} for url in urls), {"url": urls[0], "text": "Own."}, 7]
    extra = {"files": files, "file": {"url": "user/files/1_a%20b.txt"}}
    lines = [message("Ada", "Hm."), message("Sam", "Read.", extra=extra)]
    tavern.put("chats/ada/Files.jsonl", "\n".join(map(json.dumps, lines)))
    brought = linked.request(linked.bring("Files").setup).messages[1].carried["extra"]
    assert [each.get("text") for each in brought["files"][:-1]] == ["The crown é.", None, None, None, "Own."]
    assert brought["file"]["text"] == "The crown é."


@pytest.fixture
def known_install(tavern):
    content = tavern.root / install.DEFAULT_CONTENT
    (content / "presets/openai").mkdir(parents=True)
    preset = {
        "new_chat_prompt": "Preset’s.",
        "group_nudge_prompt": "Nudge.",
        "impersonation_prompt": "Be me.",
    }
    (content / "presets/openai/Default.json").write_text(json.dumps(preset))
    (content / "settings.json").write_text(json.dumps({"oai_settings": {"new_chat_prompt": "Begin."}}))
    install.set_install_folder(tavern.root)
    yield
    install.set_install_folder(None)


def test_default_prompts_reach_the_request_and_never_the_project(linked, tavern, known_install):
    with tavern.editing("settings.json") as settings:
        settings["oai_settings"] = {"impersonation_prompt": ""}
    held = linked.request(linked.bring("First night").setup).profile.settings
    names = ("new_chat_prompt", "group_nudge_prompt", "impersonation_prompt", "continue_nudge_prompt")
    assert [held.get(name) for name in names] == ["Begin.", "Nudge.", "", None]
    assert "Begin." not in repr(linked.library.all(Profile))


def test_a_file_of_world_info_settings_alone_says_nothing_else(tavern):
    tavern.put("small.json", {"world_info_depth": 5})
    assert read_settings(tavern.folder / "small.json") == {"depth": 5}
    assert read_settings(tavern.folder / "settings.json")["reply_length"] == 96
