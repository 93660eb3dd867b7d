import threading

from keyring.backends import fail
from PySide6.QtCore import Qt

from studio.lore import fields
from studio.lore.book import Book
from studio.project.edit import Edit
from studio.services.sillytavern.link import InstallLink, remember_link, remembered_link
from studio.ui.merge.dialog import MergeDialog
from studio.ui.sillytavern.browser import Browser
from studio.ui.sillytavern.commands import SendDialog
from studio.ui.sillytavern.connecting import AccountDialog, LinkDialog
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.waiting import WaitingDialog
from tests.support.tavern import SAID, MemoryKeyring, Server, Tavern, entry, using_keyring


def listed(browser):
    return [each.name for each in browser.table.rows.items]


def write(studio, title, text):
    studio.session.apply(Edit("type", [studio.entry(title).with_value(fields.CONTENT, text)]))


def test_from_a_folder_to_a_verdict_and_back(studio, tmp_path):
    tavern = Tavern(tmp_path / "tavern")
    Tavern(tavern.root, "data/ann")
    studio.press_button("From SillyTavern…")
    asking = studio.dialog(LinkDialog)
    studio.type(str(tmp_path / "nowhere"), asking.folder)
    studio.dismiss(asking, "Connect")
    asking = studio.dialog(LinkDialog)
    assert "no such folder" in asking.problem.text()
    asking.folder.setText(str(tavern.root))
    studio.dismiss(asking, "Connect")
    studio.wait(lambda: studio.dialog().findChild(Chooser))
    studio.dismiss(studio.dialog(), "Connect")

    browser = studio.dialog(Browser)
    assert listed(browser) == ["First night", "Smithy", "crew-1"]
    browser.search.setText("zzz")
    assert browser.empty.isVisible() and not browser.bring.isEnabled()
    browser.search.setText("ADA bread")
    assert listed(browser) == ["First night"]
    studio.qtbot.keyClick(browser.search, Qt.Key.Key_Return)
    replays = studio.settle().replays
    assert studio.simulator.isVisible() and replays.turn == 1
    assert studio.verdicts()["Bread"][0] == "FIRED"
    assert len(studio.project.undo_stack.done) == 1

    replays.go_to(0)
    write(studio, "Crown", "Mine.")
    tavern.put_chat("chats/ada/First night", [*SAID, "Yes.", "The crown."], persona="sam.png")
    tavern.put_book("Realm", entry(0, "crown", content="Theirs."), entry(1, "old crown"))
    studio.trigger("Update this chat")
    question = studio.dialog(MergeDialog)
    assert [each.title for each in question.review.differences] == ["Crown"] and not question.review.ticked
    studio.dismiss(question, "Continue")
    assert studio.settle().entry("Crown").get(fields.CONTENT) == "Mine." and replays.turn == 2

    studio.simulator.commands.delete_message(studio.session.resolved.messages[-2])
    studio.trigger("Update this chat")
    assert "Yes." not in [each.text for each in studio.settle().session.resolved.messages]
    assert "1 message that you deleted here" in studio.banner.news.details[-1]

    tavern.put_book("Realm", entry(0, "crown", content="Theirs."), entry(1, "old crown", content="Newer."))
    studio.click_row("Realm")
    studio.trigger("Send the book")
    sending = studio.dialog(SendDialog)
    assert "1 change in SillyTavern since then" in sending.warning.text()
    studio.dismiss(sending, "Merge those first")
    sending = studio.dialog(SendDialog)
    assert not sending.warning.isVisible() and len(sending.review.differences) == 1
    studio.dismiss(sending, "Send")
    news = studio.settle().banner.text.text()
    assert tavern.texts("Realm") == ["Mine.", "Newer."]
    assert "Reload" in news and "sillytavern-backups" in news


def test_a_server_with_a_password(studio, tmp_path, studio_home):
    def sign_in(password, problem):
        studio.wait(lambda: problem in studio.dialog(LinkDialog).problem.text())
        asking = studio.dialog(LinkDialog)
        asking.password.setText(password)
        studio.dismiss(asking, "Connect")

    with Server(Tavern(tmp_path / "tavern"), b"sam:hunter2") as server:
        remember_link(InstallLink(server.address, "sam"))
        studio.open([]).trigger("Simulate")
        assert server.requests == []
        with using_keyring(fail.Keyring()):
            studio.press_button("From SillyTavern…")
            sign_in("wrong", "Type the password")
            sign_in("hunter2", "refused")
            browser = studio.dialog(Browser)
            browser.tabs.setCurrentIndex(3)
            studio.qtbot.keyClick(browser.search, Qt.Key.Key_Down)
            studio.dismiss(browser, "Import")
            assert [each.name for each in studio.settle().library.all(Book)] == ["Forge"]

        with using_keyring(MemoryKeyring()) as keyring:
            studio.trigger("Open from SillyTavern")
            sign_in("hunter2", "Type the password")
            studio.dismiss(studio.dialog(Browser), "Cancel")
            assert list(keyring.held.values()) == ["hunter2"]

            asked, released = threading.Event(), threading.Event()
            server.script = lambda route: asked.set() or (released.wait() and None)
            studio.settle().trigger("Open from SillyTavern")
            studio.wait(asked.is_set)
            studio.dismiss(studio.dialog(WaitingDialog), "Cancel")
            studio.settle()
            released.set()

            files = [*studio_home.rglob("*"), *tmp_path.glob("test.lore*")]
            assert not any(b"hunter2" in each.read_bytes() for each in files if each.is_file())
            studio.trigger("Forget the link")
            studio.settle()
            assert (remembered_link(), keyring.held) == (None, {})


def test_a_server_with_user_accounts(studio, tmp_path, studio_home):
    with Server(Tavern(tmp_path / "tavern")) as server, using_keyring(MemoryKeyring()) as keyring:
        server.users = {"default-user": "", "kay": "hunter2"}
        remember_link(InstallLink(server.address))
        studio.open([]).trigger("Open from SillyTavern")
        asking = studio.dialog(AccountDialog)
        assert not asking.password.isEnabled() and not asking.handle.isVisible()
        asking.chooser.setCurrentIndex(1)
        asking.password.setText("wrong")
        server.is_discreet = True
        studio.dismiss(asking, "Sign in")
        studio.wait(lambda: "refused" in studio.dialog(AccountDialog).problem.text())
        asking = studio.dialog(AccountDialog)
        assert asking.handle.isVisible() and asking.handle.text() == "kay" and not keyring.held
        asking.password.setText("hunter2")
        studio.dismiss(asking, "Sign in")
        studio.dismiss(studio.dialog(Browser), "Cancel")
        assert (remembered_link().account, list(keyring.held.values())) == ("kay", ["hunter2"])

        server.signed_in.clear()
        studio.settle().trigger("Open from SillyTavern")
        browser = studio.dialog(Browser)
        assert len(listed(browser)) == 3
        studio.dismiss(browser, "Cancel")
        assert not any(b"hunter2" in each.read_bytes() for each in studio_home.rglob("*") if each.is_file())
        studio.settle().trigger("Forget the link")
        studio.settle()
        assert not keyring.held
