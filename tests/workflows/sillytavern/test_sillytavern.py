import json
from dataclasses import replace

import pytest

from studio.common.errors import StudioError
from studio.formats.cards.cover import make_cover
from studio.formats.io import png
from studio.lore import fields
from studio.lore.book import Book, Folder
from studio.lore.card import Card, Persona, Picture
from studio.lore.chat import Chat, Message
from studio.lore.profile import Profile
from studio.lore.tiers import Tier
from studio.project.edit import Edit
from studio.project.project import Project, read_project
from studio.services.sillytavern.install import ChangedMeanwhile
from studio.workflows.files.importing import plan_import, read_for_import
from studio.workflows.files.sources import read_sources
from studio.workflows.sillytavern.fetching import parse_book
from studio.workflows.sillytavern.reconciling import reconcile
from studio.workflows.simulate import chats, simulation
from studio.workflows.tree import books
from studio.workflows.write.pictures import set_picture
from tests.formats.making import card, card_entry
from tests.support.tavern import SAID, entry
from tests.support.world import write_card

FIRST_NIGHT = [
    ("character", "Mill lore"), ("character", "Recipes"), ("chat", "Diary"), ("global", "Realm"),
    ("persona", "Sailor"),
]  # fmt: skip


def test_a_chat_brings_exactly_its_books_and_settings_in_one_step(linked):
    library, project = linked.library, linked.project
    project.apply(books.add_book(library, "Mine"))
    before = set(map(id, library.everything()))
    arrival = linked.bring("First night")
    request = linked.request(arrival.setup)
    assert linked.tiers(arrival.setup) == FIRST_NIGHT
    assert (len(library.all(Book)), arrival.notices) == (6, [])
    assert linked.texts("Mill lore")[0] == "On mills, part 0."
    assert request.cards[0].book_id == linked.book("Mill lore").book.id
    assert (request.persona.name, request.persona.description) == ("Sam", "A sailor.")
    profile = request.profile
    assert (profile.context, profile.tokenizer, profile.settings["depth"]) == (4000, "estimate", 3)
    assert linked.turns(arrival.setup)[0]["fired"] == ["Sailor.0", "Mill lore.0", "Realm.0"]
    assert (
        simulation.resolve_setup(library, simulation.SimulationChoices()).profile.name
        == "SillyTavern defaults"
    )

    again = linked.bring("First night")
    assert (again.edit.put, again.edit.remove, again.setup) == ([], [], arrival.setup)
    assert not linked.begin("First night").conflicted
    project.undo()
    assert set(map(id, library.everything())) == before


def test_no_other_book_leaks_in(linked):
    setup = linked.bring("First night").setup
    linked.project.apply(books.add_book(linked.library, "Later"))
    smithy = linked.bring("Smithy").setup
    assert linked.tiers(smithy) == [("character", "Forge"), ("global", "Realm"), ("persona", "Knight")]
    assert linked.tiers(setup) == FIRST_NIGHT
    linked.project.apply(books.add_book(linked.library, "Notes", Tier.CHARACTER, setup.card_id))
    assert linked.tiers(linked.bring("First night").setup) == FIRST_NIGHT
    assert linked.library.bindings(linked.book("Notes").book.id)


def test_in_a_group_each_member_has_its_own_books(linked):
    linked.project.apply(Edit("namesake", [Card(values={"name": "Bo"})]))
    setup = linked.bring("crew-1").setup
    assert ("chat", "Diary") in linked.tiers(setup)
    assert [turn["fired"] for turn in linked.turns(setup)] == [["Mill lore.0"], ["Forge.0"]]


def test_choosing_again_updates_in_place(linked, tavern):
    library, setup = linked.library, linked.bring("First night").setup
    message_ids = [each.id for each in library.transcript(setup.chat_id).messages]
    entry_id = linked.entries("Realm")[0].id
    linked.project.apply(
        Edit("", [replace(library.get(Profile, setup.profile_id), tokenizer="gpt2", seed=4)])
    )
    tavern.put_chat("chats/ada/First night", [*SAID[:2], "Swiped.", SAID[3], "More."], persona="sam.png")
    tavern.put_book("Realm", entry(0, "crown", content="Melted."), entry(2, "tax"))
    tavern.put_card("ada", card(description="A baker.", extensions={"world": "Mill lore"}))
    with tavern.editing("settings.json") as settings:
        settings["world_info_settings"] |= {
            "world_info_depth": 9,
            "world_info": {"globalSelect": ["Forge", "Realm"]},
        }
    assert linked.bring("First night").setup == setup
    request = linked.request(setup)
    assert [each.id for each in request.messages][:4] == message_ids and len(request.messages) == 5
    assert [each.lorebook.book.name for each in request.books] == ["Sailor", "Mill lore", "Forge", "Realm"]
    assert (linked.texts("Realm"), linked.entries("Realm")[0].id) == (
        ["Melted.", "On taxs, part 2."],
        entry_id,
    )
    assert (request.profile.settings["depth"], request.profile.tokenizer, request.profile.seed) == (
        9,
        "gpt2",
        4,
    )
    assert request.cards[0].text("description") == "A baker."

    linked.project.apply(Edit("", [Message(chat_id=setup.chat_id, place=9, name="Sam", text="A trial.")]))
    tavern.put_chat("chats/ada/First night", SAID[:2], persona="sam.png")
    assert "keeps 1 message that you wrote here" in linked.bring("First night").notices[0]
    *theirs, typed = library.transcript(setup.chat_id).messages
    assert ([each.id for each in theirs], typed.text) == (message_ids[:2], "A trial.")
    assert [len(library.all(kind)) for kind in (Chat, Card, Persona)] == [1, 1, 1]
    assert len(read_project(linked.project.path).everything()) == len(library.everything())


def test_unsent_edits_are_kept_and_a_clash_is_the_users_to_settle(linked, tavern):
    keys = ("mine", "theirs", "both", "dropped", "doomed", "rewritten")
    there = [entry(uid, key) for uid, key in enumerate(keys)]
    tavern.put_book("Realm", *there)
    setup = linked.bring("First night").setup
    for row in (0, 2, 4):
        linked.write("Realm", row, f"My {keys[row]}.")
    *_, dropped, _, rewritten = linked.entries("Realm")
    rewritten = replace(rewritten, values={"title": "Quite", "keys": ["new"], "content": "Nothing alike"})
    own_card = replace(
        linked.library.get(Card, setup.card_id), values={"name": "Ada", "description": "Mine."}
    )
    linked.project.apply(Edit("", [rewritten, own_card], [dropped]))
    for row in (1, 2):
        there[row]["content"] = f"Their {keys[row]}."
    filled_in = {"depth": 4, "group": "", "sticky": 0, "addMemo": True}  # as SillyTavern's editor does
    tavern.put_book("Realm", *(each | filled_in for each in there if each["uid"] != 4))

    bringing = linked.begin("First night")
    (clash,) = bringing.conflicted
    assert [each.title for each in clash.conflicts] == ["Both", "Doomed"]
    arrival = bringing.plan()
    linked.project.apply(arrival.edit)
    assert linked.texts("Realm") == ["My mine.", "Their theirs.", "My both.", "My doomed.", "Nothing alike"]
    assert "“Realm” keeps 6 changes of yours" in arrival.notices[0]
    assert "edited the card" in arrival.notices[1] and linked.library.record(own_card.id) is own_card
    assert not linked.begin("First night").conflicted

    linked.project.undo()
    bringing = linked.begin("Realm")
    linked.project.apply(bringing.plan({each: each.conflicts for each in bringing.conflicted}).edit)
    assert linked.texts("Realm") == ["My mine.", "Their theirs.", "Their both.", "Nothing alike"]


def test_what_sillytavern_would_not_use_is_named(linked, tavern):
    tavern.put_card("ada", card(card_entry(), extensions={"world": "../settings"}))
    tavern.put_book("Diary")
    (tavern.folder / "worlds/Realm.json").unlink()
    arrival = linked.bring("First night")
    assert linked.tiers(arrival.setup) == [("character", "Recipes"), ("chat", "Diary"), ("persona", "Sailor")]
    for words, notice in zip(("“../settings”", "Import Card Lore", "“Realm”"), arrival.notices, strict=True):
        assert words in notice
    tavern.put("worlds/Recipes.json", '{"entries": {"0": ')
    with pytest.raises(StudioError, match="Recipes"):
        linked.bring("First night")


def test_books_cards_and_personas_come_alone(linked, tavern):
    library = linked.library
    linked.project.apply(plan_import(library, read_for_import(tavern.folder / "worlds/Knight.json")).edit)
    linked.project.apply(books.add_book(library, "Forge"))
    for name in ("Bo", "Kay", "Realm", "Unused"):
        assert linked.bring(name).setup is None
    assert {each.name: [b.tier.value for b in library.bindings(each.id)] for each in library.all(Book)} == {
        "Knight": ["global", "persona"],
        "Forge": ["global"],
        "Forge (2)": ["character"],
        "Realm": ["global"],
        "Unused": [],
    }
    assert linked.prepare("Forge (2)").name == "Forge"


def test_sending_shows_the_difference_and_notices_theirs(linked, tavern):
    linked.bring("Realm")
    assert not linked.prepare("Realm").differences
    linked.write("Realm", 0, "Mine.")
    sending = linked.prepare("Realm")
    (only,) = sending.differences
    assert (only.changes[-1].before, only.changes[-1].after) == ("On crowns, part 0.", "Mine.")
    assert (sending.changes_there, sending.is_stranger) == (0, False)

    tavern.put_book("Realm", entry(0, "crown"), entry(1, "old crown", content="Theirs."))
    with pytest.raises(ChangedMeanwhile):
        sending.send()
    sending = linked.prepare("Realm")
    assert sending.changes_there == 1
    assert [(each.title, bool(each.caution)) for each in sending.differences] == [
        ("Old crown", True),
        ("Crown", False),
    ]
    linked.bring("Realm")
    assert b"Theirs." in linked.send("Realm").read_bytes()
    assert tavern.texts("Realm") == ["Mine.", "Theirs."]
    assert not linked.bring("Realm").edit.put

    tavern.put_book(
        "Realm", entry(0, "crown", content="Theirs again."), entry(1, "old crown", content="Theirs.")
    )
    assert not linked.begin("Realm").conflicted


def test_a_new_book_is_sent_under_a_safe_name_and_folders_survive(linked, tavern):
    linked.bring("Realm")
    linked.project.apply(books.copy_book(linked.library, linked.book("Realm").book.id))
    copy = linked.book("Realm (copy)")
    shut = Folder(book_id=copy.book.id, name="Drafts", enabled=False)
    moved = replace(copy.entries[0], folder_id=shut.id)
    linked.project.apply(Edit("", [replace(copy.book, name="../Up: here"), shut, moved]))
    clashing = linked.prepare("../Up: here", "diary")
    assert (clashing.name, clashing.is_stranger) == ("Diary", True)
    assert linked.send("../Up: here") is None
    assert tavern.get("worlds/..Up here.json")["entries"]["0"]["disable"] is True
    assert not linked.bring("..Up here").notices
    assert linked.library.record(moved.id) == moved and not moved.get(fields.DISABLED)
    assert linked.prepare("../Up: here").changes_there == 0


def test_a_book_sent_under_another_name_stands_for_that_one(linked):
    linked.bring("Realm")
    linked.bring("Forge")
    linked.send("Realm", "Forge")
    assert (linked.prepare("Realm").name, linked.prepare("Forge").is_stranger) == ("Forge", True)
    assert linked.bring("Realm").subject_id == linked.book("Realm (2)").book.id


def test_what_was_written_into_a_chat_here_outlasts_an_update(linked, tavern):
    library, chat_id = linked.library, linked.bring("First night").setup.chat_id
    first, _, third, _ = library.transcript(chat_id).messages
    linked.project.apply(Edit("", [replace(first, text="Mine."), replace(third, text="Mine too.")]))
    pasted = Message(chat_id=chat_id, name="Sam", text="Pasted.", carried={"mes": "Pasted."})
    linked.project.apply(chats.append_messages(library, library.get(Chat, chat_id), [pasted]))
    tavern.put_chat("chats/ada/First night", [*SAID[:2], "Swiped.", SAID[3], "More."], persona="sam.png")
    for _ in range(2):
        assert len(linked.bring("First night").notices) == 2
        texts = [each.text for each in library.transcript(chat_id).messages]
        assert texts == ["Mine.", SAID[1], "Swiped.", SAID[3], "More.", "Mine too.", "Pasted."]


def test_importing_a_grown_chat_file_keeps_a_typed_message(tmp_path):
    path = tmp_path / "night.txt"
    path.write_text("Sam: a\nAda: b\nSam: c\nAda: d\n")
    with Project.create(tmp_path / "test.lore", []) as project:
        library = project.library
        project.apply(plan_import(library, read_for_import(path)).edit)
        (chat,) = library.all(Chat)
        project.apply(chats.append_messages(library, chat, [Message(chat_id="", name="Sam", text="Mine")]))
        path.write_text(path.read_text() + "Sam: e\n")
        project.apply(plan_import(library, read_for_import(path)).edit)
        assert [each.text for each in library.transcript(chat.id).messages] == [*"abcde", "Mine"]


def test_a_grown_openai_chat_keeps_a_reworded_message(tmp_path):
    path = tmp_path / "night.json"
    said = [{"role": "user", "content": text} for text in "abc"]
    path.write_text(json.dumps(said[:2]))
    with Project.create(tmp_path / "test.lore", []) as project:
        library = project.library
        project.apply(plan_import(library, read_for_import(path)).edit)
        (chat,) = library.all(Chat)
        project.apply(Edit("", [replace(library.transcript(chat.id).messages[0], text="Mine")]))
        path.write_text(json.dumps(said))
        project.apply(plan_import(library, read_for_import(path)).edit)
        assert [each.text for each in library.transcript(chat.id).messages] == ["Mine", "b", "c"]


def test_a_linked_name_leads_to_the_file_that_sillytavern_reads(linked, tavern):
    tavern.put_book("ReZero", entry(0, "mill"))
    tavern.put_card("ada", card(card_entry(), extensions={"world": "Re:Zero"}))
    tavern.put_chat("chats/ada/First night", SAID, world_info="Dia?ry", persona="sam.png")
    with tavern.editing("settings.json") as settings:
        settings["world_info_settings"]["world_info"]["globalSelect"] = ["Re:Zero"]
    arrival = linked.bring("First night")
    assert linked.tiers(arrival.setup) == [
        ("character", "ReZero"), ("character", "Recipes"), ("chat", "Diary"), ("persona", "Sailor"),
    ]  # fmt: skip
    (notice,) = arrival.notices
    assert notice.startswith("The global selection names the book “Re:Zero”")
    ignores_case = (tavern.folder / "worlds/rezero.json").exists()
    assert linked.install.find_book("re:zero") == ("ReZero" if ignores_case else None)


@pytest.mark.parametrize(
    ("world", "file"), [("Re:Zero", "ReZero"), ("Mill Inc.", "Mill Inc."), ("", "ReZero")]
)
def test_a_cards_book_lands_in_its_world_info_and_in_the_card(linked, tavern, world, file):
    document = card(card_entry(content="Old."), extensions={"world": world, "fav": True})
    document["data"]["character_book"]["name"] = book = world or "Re:Zero"
    tavern.put_card("ada", document)
    if world:
        tavern.put_book(file, entry(0, "mill", content="Old."))
    before = (path := tavern.folder / "characters/ada.png").read_bytes()
    (exported := tavern.root / "Exported.png").write_bytes(before)
    linked.project.apply(plan_import(linked.library, read_for_import(exported)).edit)
    linked.write(book, 0, "New.")
    linked.send(book)
    data = tavern.card("ada")["data"]
    assert tavern.texts(file) == [each["content"] for each in data["character_book"]["entries"]] == ["New."]
    assert data["extensions"] == {"world": world or file, "fav": True}
    assert [each.name for each in linked.sent.backups] == [*[f"{file}.json"] * bool(world), path.name]
    assert linked.sent.backups[-1].read_bytes() == before
    linked.send(book)
    assert (linked.sent.about_cards, len(linked.sent.backups)) == (["The card “Ada” uses it."], 1)


def test_a_card_that_links_to_another_book_is_not_changed(linked, tavern):
    linked.bring("Ada")
    before = tavern.card("ada")
    linked.send("Mill lore", "Elsewhere")
    assert tavern.card("ada") == before
    assert "is linked to “Mill lore” there" in linked.sent.about_cards[0]


@pytest.mark.parametrize("order", [1, -1])
def test_imported_files_are_linked_by_sillytaverns_file_name(tavern, tmp_path, order):
    tavern.put_book("ReZero", entry(0, "mill"))
    tavern.put_chat("chats/ada/Zero", SAID, world_info="Re:zero")
    with Project.create(tmp_path / "test.lore", []) as project:
        for name in ("worlds/ReZero.json", "chats/ada/Zero.jsonl")[::order]:
            project.apply(plan_import(project.library, read_for_import(tavern.folder / name)).edit)
        assert Tier.CHAT in [each.tier for each in project.library.bindings()]


def test_a_persona_brings_its_avatar_and_keeps_one_chosen_here(linked, tavern):
    def shown():
        (persona,) = linked.library.all(Persona)
        return persona, linked.library.get(Picture, persona.picture_id).data

    tavern.put("User Avatars/sam.png", make_cover("Sam"))
    linked.bring("First night")
    persona, data = shown()
    assert data.startswith(png.SIGNATURE)
    linked.project.apply(set_picture(linked.library, persona, b"mine"))
    linked.bring("First night")
    assert shown()[1] == b"mine"


def test_sending_turns_a_cards_decorators_into_fields_and_calls_that_no_change(linked, tavern, tmp_path):
    source = write_card(tmp_path / "ida.json", "Ida", {"keys": ["weir"], "content": "@@scan_depth 7\nA dam."})
    linked.project.apply(Edit("import", list(read_sources([source], ()).library.everything())))
    linked.send("Ida’s notes", "Ida")
    [sent] = json.loads(linked.install.read_book("Ida"))["entries"].values()
    assert (sent["content"], sent["scanDepth"]) == ("A dam.", 7)

    def reconciled():
        fetched = parse_book(linked.install, "Ida", linked.install.read_book("Ida"))
        found = reconcile(linked.library, linked.book("Ida’s notes").book.id, fetched)
        return [
            sum(bool(each.mine) for each in side) for side in (found.unsent, found.incoming, found.conflicts)
        ]

    assert reconciled() == [0, 0, 0]
    tavern.put_book("Ida", sent | {"content": "A low dam."})
    assert reconciled() == [0, 1, 0]
