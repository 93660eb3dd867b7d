import pytest

from studio.common.errors import StudioError
from studio.lore.card import Card, Persona
from studio.services.sillytavern.folder import FolderInstall
from studio.workflows.story.arcs.binding import bind_there
from tests.support.tavern import Tavern


@pytest.fixture
def install(tmp_path):
    install = FolderInstall(Tavern(tmp_path).folder)
    install.write_book("Arcs", b'{"entries": {}}', replacing=None)
    return install


def test_the_active_persona_is_found_by_the_top_level_key(install):
    before = install.settings()
    bind_there(install, "Arcs", Persona(name=before.persona(before.document["user_avatar"]).name), [])
    assert install.settings().document["power_user"]["persona_description_lorebook"] == "Arcs"


def test_a_personas_other_book_is_not_replaced(install):
    before = install.settings()
    bound = next(each for each in before.personas() if each.book_name)
    with pytest.raises(StudioError, match="already has the book"):
        bind_there(install, "Arcs", Persona(name=bound.name), [])
    assert install.settings().document == before.document


def test_a_character_gets_the_book_and_a_stranger_is_named(install):
    ada = install.listing().characters[0]
    bind_there(install, "Arcs", Card(values={"name": ada.name}), [])
    assert "Arcs" in install.settings().extra_books(ada.avatar)
    with pytest.raises(StudioError, match="no characters called “Zed”"):
        bind_there(install, "Arcs", Card(values={"name": "Zed"}), [])
