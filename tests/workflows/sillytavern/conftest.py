import pytest

from studio.project.project import Project
from studio.services.sillytavern.folder import FolderInstall
from studio.services.sillytavern.server import ServerInstall
from tests.support.linked import Linked
from tests.support.tavern import Server, Tavern


@pytest.fixture
def tavern(tmp_path):
    return Tavern(tmp_path / "tavern")


@pytest.fixture(params=["folder", "server"])
def linked(request, tavern, tmp_path):
    with Server(tavern) as server, Project.create(tmp_path / "test.lore", []) as project:
        is_folder = request.param == "folder"
        yield Linked(project, FolderInstall(tavern.folder) if is_folder else ServerInstall(server.address))
