"""What the window remembers between runs, whatever the project."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QStandardPaths
from PySide6.QtWidgets import QSplitter, QWidget

from studio.common.locations import config_folder

MOST_RECENT = 10


def text(name: str, default: str = "") -> str:
    return str(_file().value(name, default))


def state(name: str) -> QByteArray:
    value = _file().value(name)
    return value if isinstance(value, QByteArray) else QByteArray()


def store(name: str, value: object) -> None:
    _file().setValue(name, value)


def recent_projects() -> list[Path]:
    return [Path(line) for line in text("recent").split("\n") if line]


def note_project(path: Path) -> None:
    paths = dict.fromkeys([path, *recent_projects()])
    store("recent", "\n".join(map(str, list(paths)[:MOST_RECENT])))


def last_folder() -> Path:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    folders = (Path(name) for name in (text("folder"), documents) if name)
    return next((folder for folder in folders if folder.is_dir()), Path.home())


def note_folder_of(path: Path) -> None:
    store("folder", str(path.parent))


def save_splitters(root: QWidget) -> None:
    file = _file()
    for each in root.findChildren(QSplitter):
        if each.objectName():
            file.setValue(f"splitters/{each.objectName()}", each.saveState())


def restore_splitters(root: QWidget) -> None:
    for each in root.findChildren(QSplitter):
        each.restoreState(state(f"splitters/{each.objectName()}"))


def _file() -> QSettings:
    """Returns the settings file. Qt writes any changes when the object is dropped."""
    return QSettings(str(config_folder() / "window.ini"), QSettings.Format.IniFormat)
