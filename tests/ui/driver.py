"""Works the real window as a user would."""

from operator import attrgetter

from PySide6 import __version_info__
from PySide6.QtCore import QCoreApplication, QEvent, QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLineEdit, QMenu

from studio.lore.entry import Entry
from studio.project.project import write_project
from studio.ui.map.workspace import MapWorkspace
from studio.ui.problems.workspace import ProblemsWorkspace
from studio.ui.safety.backup_scheduler import BackupScheduler
from studio.ui.safety.unsaved import UnsavedBar
from studio.ui.shell.main_window import MainWindow
from studio.ui.shell.status_line import StatusLine
from studio.ui.simulate.workspace import SimulateWorkspace
from studio.ui.story.workspace import VIEWS, StoryWorkspace
from studio.ui.tree.panel import TreePanel
from studio.ui.write.export_row import ExportHint
from studio.ui.write.workspace import WriteWorkspace
from tests.support.world import chat_records, mill_records

LEFT = Qt.MouseButton.LeftButton
CTRL = Qt.KeyboardModifier.ControlModifier
NO_MODIFIER = Qt.KeyboardModifier.NoModifier
_STORY_VIEWS = {title: kind for kind, (title, _) in VIEWS.items()}


def _reaching(path):
    return property(attrgetter(path))


def _part(kind):
    return property(lambda self: self.shell.part(kind))


class Driver:
    def __init__(self, qtbot, folder):
        self.qtbot, self.folder = qtbot, folder
        self.launch()

    def launch(self):
        self.window = MainWindow()
        self.window.resize(1280, 720)
        self.window.show()
        self.activate()

    def activate(self):
        """There is no window manager to hand the focus back after a dialog."""
        self.window.activateWindow()
        self.wait(lambda: self.window.isActiveWindow() or QApplication.activeModalWidget())

    def open(self, records):
        write_project(self.folder / "test.lore", records)
        self.window.start([self.folder / "test.lore"])
        return self.settle()

    def simulate(self, *texts, extra=()):
        self.open([*mill_records(), *extra, *chat_records(*texts)]).trigger("Simulate")
        return self.settle()

    def close(self):
        self.window.close()
        self.window.deleteLater()
        self.qtbot.wait(1)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def restart(self):
        self.close()
        self.launch()
        self.window.start()
        return self.settle()

    shell = _reaching("window.shell")
    session = _reaching("shell.session")
    project = _reaching("session.project")
    library = _reaching("session.library")
    engine = _reaching("shell.engine")
    replays = _reaching("engine.replays")
    banner = _reaching("shell.banner")
    tabs = _reaching("shell.tabs")
    panel = _part(TreePanel)
    tree = _reaching("panel.tree")
    status = _part(StatusLine)
    unsaved_bar = _part(UnsavedBar)
    backup_scheduler = _part(BackupScheduler)
    export_hint = property(lambda self: self.shell.part(ExportHint).button)
    write = _part(WriteWorkspace)
    page = property(lambda self: self.write.currentWidget())
    simulator = _part(SimulateWorkspace)
    setup_bar = _reaching("simulator.setup_bar")
    turn_pane = _reaching("simulator.turn_pane")
    chat_view = _reaching("simulator.chat_pane.view")
    message_box = _reaching("simulator.chat_pane.composer.box")
    story = _part(StoryWorkspace)
    map = _part(MapWorkspace)
    problems = _part(ProblemsWorkspace)

    def menu(self, menu_id):
        return self.shell.registry.menu(menu_id)

    def reveal(self, record_id):
        self.session.navigator.to_record.emit(record_id)

    def story_view(self, title):
        return self.story.view(_STORY_VIEWS[title])

    def show_story_view(self, title):
        return self.story.show_view(_STORY_VIEWS[title])

    def entry(self, name):
        return self.library.find(Entry, name) or next(e for e in self.library.all(Entry) if e.label == name)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=30_000)

    def settle(self):
        """Until the background work is done."""
        self.qtbot.wait(1)
        engine = self.engine
        self.wait(
            lambda: self.session.tasks.are_idle and engine.replays.is_current and engine.tests.is_current
        )
        # On a slow machine, a waiting dialog has come and gone, and taken the focus with it.
        if [each for each in QApplication.topLevelWidgets() if each.isVisible()] == [self.window]:
            self.activate()
        return self

    def item(self, name):
        return next(item for item in self.tree.lore.root.walk() if item.name == name)

    def click_row(self, name, modifier=NO_MODIFIER):
        index = self.tree.lore.index_of(self.item(name))
        self.tree.scrollTo(index)
        self.tree.setFocus()
        self.qtbot.mouseClick(self.tree.viewport(), LEFT, modifier, self.tree.visualRect(index).center())

    def shown_entries(self):
        return [item.name for item in self.tree.lore.root.walk() if isinstance(item.subject, Entry)]

    def selected(self):
        return [item.name for item in self.tree.selected_items()]

    def click(self, widget):
        self.qtbot.mouseClick(widget, LEFT, pos=QPoint(8, widget.height() // 2))

    def press_button(self, text, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        self.click(
            next(
                each for each in buttons if each.isVisible() and text in (each.text(), each.accessibleName())
            )
        )

    def type(self, text, widget=None):
        if widget:
            widget.setFocus()
        assert QApplication.focusWidget()
        self.qtbot.keyClicks(QApplication.focusWidget(), text)

    def press(self, key, modifier=NO_MODIFIER):
        self.qtbot.keyClick(QApplication.focusWidget() or self.window, key, modifier)

    def choose(self, chooser, text):
        row = chooser.findText(text, Qt.MatchFlag.MatchStartsWith)
        assert row >= 0, text
        chooser.setCurrentIndex(row)
        chooser.activated.emit(row)

    def menus(self):
        """Not through `QAction.menu`, after which PySide6 6.9 takes the menu for deleted."""
        return [QMenu.menuInAction(each) for each in self.window.menuBar().actions()]

    def menu_actions(self):
        return [each for menu in self.menus() for each in menu.actions()]

    def submenu(self, text):
        return QMenu.menuInAction(next(each for each in self.menu_actions() if each.text() == text))

    def trigger(self, text, menu=None):
        """An action of the menu bar, or of a menu."""
        if menu:
            menu.aboutToShow.emit()
            actions = [*menu.actions(), *menu.findChildren(QAction)]
        else:
            actions = self.menu_actions()
        alike = [each for each in actions if each.text().replace("&", "").startswith(text)]
        action = next((each for each in alike if each.text().replace("&", "") == text), alike[0])
        assert action.isEnabled(), text
        action.trigger()

    def dialog(self, kind=QDialog):
        def showing():
            return [each for each in self.window.findChildren(kind) if each.isVisible()]

        self.wait(showing)
        return showing()[-1]

    def dismiss(self, dialog, button):
        self.press_button(button, dialog)
        self.activate()

    def pick_file(self, path):
        dialog = self.dialog(QFileDialog)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.activate()

    def drop(self, *paths, onto=None):
        """Through the native window, so that Qt decides which widget takes the files."""
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        point = onto.mapTo(self.window, onto.rect().center()) if onto else self.window.rect().center()
        if __version_info__ >= (6, 12):  # which deprecates the only form that 6.9 has
            point = point.toPointF()
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(point, Qt.DropAction.CopyAction, data, LEFT, NO_MODIFIER)
            QApplication.sendEvent(self.window.windowHandle(), event)

    def drag_rows(self, names, onto, row=-1, action=Qt.DropAction.MoveAction):
        model = self.tree.lore
        data = model.mimeData([model.index_of(self.item(name)) for name in names])
        return model.dropMimeData(data, action, row, 0, model.index_of(self.item(onto)))

    def say(self, text):
        self.trigger("Simulate")
        self.type(text, self.message_box)
        self.press(Qt.Key.Key_Return)
        return self.settle()

    def verdicts(self):
        """Title to its outcome's name and its sentence, as the turn's list shows them."""
        model = self.turn_pane.list.verdicts
        return {
            model.title(row): (each.outcome.name, each.sentence)
            for row, each in enumerate(model.explanations)
        }
