"""What the window remembers between runs, whatever the project."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QStandardPaths
from PySide6.QtWidgets import QSplitter, QWidget

from studio.common.locations import config_folder

MOST_RECENT = 10


class Settings:
    def __init__(self) -> None:
        self._store = QSettings(str(config_folder() / "window.ini"), QSettings.Format.IniFormat)

    def text(self, name: str, default: str = "") -> str:
        return str(self._store.value(name, default))

    def store(self, name: str, value: object) -> None:
        self._store.setValue(name, value)
        self._store.sync()

    def recent_projects(self) -> list[Path]:
        return [Path(line) for line in self.text("recent").split("\n") if line]

    def note_project(self, path: Path) -> None:
        paths = dict.fromkeys([path, *self.recent_projects()])
        self.store("recent", "\n".join(map(str, list(paths)[:MOST_RECENT])))

    def last_folder(self) -> Path:
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        folders = (Path(name) for name in (self.text("folder"), documents) if name)
        return next((folder for folder in folders if folder.is_dir()), Path.home())

    def note_folder_of(self, path: Path) -> None:
        self.store("folder", str(path.parent))

    def state(self, name: str) -> QByteArray:
        value = self._store.value(name)
        return value if isinstance(value, QByteArray) else QByteArray()

    def save_splitters(self, root: QWidget) -> None:
        for each in root.findChildren(QSplitter):
            if each.objectName():
                self._store.setValue(f"splitters/{each.objectName()}", each.saveState())
        self._store.sync()

    def restore_splitters(self, root: QWidget) -> None:
        for each in root.findChildren(QSplitter):
            each.restoreState(self.state(f"splitters/{each.objectName()}"))
