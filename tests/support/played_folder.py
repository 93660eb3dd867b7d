"""Writes a played scenario as the files of a SillyTavern user's folder."""

import json

from tests.formats.making import picture_with, text_chunk

REPLY = 300
_CHAT_MODELS = {"cl100k_base": "gpt-4-turbo", "o200k_base": "gpt-4o"}


def fits_in_files(scenario):
    return "start" not in scenario and not any("raw" in each or "then" in each for each in scenario["chat"])


def write_played(folder, scenario):
    """Returns the chat's path inside the folder."""

    def put(name, content):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())

    def books(tier):
        return [each for each in scenario["books"] if each["tier"] == tier]

    def first_name(tier):
        return next((each["name"] for each in books(tier)), "")

    for book in scenario["books"]:
        put(f"worlds/{book['name']}.json", book["data"])
    cast = scenario.get("members") or [{"name": "Guide", **scenario.get("character", {})}]
    files, extra_books = [each.get("file", each["name"]) for each in cast], []
    for file, character in zip(files, cast, strict=True):
        own = [each["name"] for each in books("character") if each.get("owner", files[0]) == file]
        put(f"characters/{file}.png", picture_with(text_chunk("chara", _card(character, own[:1]))))
        extra_books.append({"name": file, "extraBooks": own[1:]})

    chat = f"chats/{files[0]}/Played.jsonl"
    if "members" in scenario:
        chat, members = "group chats/Played.jsonl", [f"{file}.png" for file in files]
        group = {"id": "party", "name": "Party", "members": members, "chats": ["Played"]}
        put("groups/party.json", group | scenario.get("group", {}))
    metadata = {"world_info": first_name("chat")} | scenario.get("chat_metadata", {})
    header = {"user_name": "unused", "character_name": "unused", "chat_metadata": metadata}
    put(chat, "\n".join(map(json.dumps, [header, *scenario["chat"]])).encode())

    user, size = scenario.get("user", {}), scenario.get("max_context", 8192) + REPLY
    model = _CHAT_MODELS.get(scenario.get("tokenizer"))
    lore = {"globalSelect": [each["name"] for each in books("global")], "charLore": extra_books}
    settings = {
        "username": user.get("name", "User"),
        "main_api": "openai" if model else "textgenerationwebui",
        "max_context": size,
        "amount_gen": REPLY,
        "oai_settings": {"openai_max_context": size, "openai_max_tokens": REPLY}
        | ({"openai_model": model} if model else {}),
        "textgenerationwebui_settings": {"type": "generic"},
        "world_info_settings": {"world_info": lore, **scenario.get("settings", {})},
        "power_user": {
            "tokenizer": int(scenario.get("tokenizer") == "gpt2"),
            "persona_description": user.get("description", ""),
            "persona_description_lorebook": first_name("persona"),
        },
    }
    put("settings.json", _overlaid(settings, scenario.get("app", {})))
    return chat


def _card(character, linked):
    data = dict(character)
    data.pop("file", None)
    note = {
        "prompt": data.pop("depth_prompt", ""),
        "depth": data.pop("depth_prompt_depth", 4),
        "role": data.pop("depth_prompt_role", "system"),
    }
    more = {"world": "".join(linked), "regex_scripts": data.pop("regex_scripts", []), "depth_prompt": note}
    return {
        "spec": "chara_card_v2",
        "spec_version": "2.0",
        "data": {"description": ""} | data | {"extensions": more},
    }


def _overlaid(under, over):
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: _overlaid(under.get(key), value) for key, value in over.items()}
