import importlib
import pkgutil

from PySide6.QtCore import QAbstractItemModel
from PySide6.QtTest import QAbstractItemModelTester
from PySide6.QtWidgets import QAbstractItemView

import studio.ui as ui_package
from studio.lore.entry import Entry
from studio.ui.widgets.item_views import TableModel


def all_models(kind=QAbstractItemModel):
    for each in kind.__subclasses__():
        yield from [each] * (each.__module__.startswith("studio.") and each is not TableModel)
        yield from all_models(each)


def test_every_item_model_obeys_qts_rules(studio):
    """Qt's tester follows each model through its later changes. Its complaints are warnings, which fail."""
    testers, filled = {}, set()

    def watch():
        for view in studio.window.findChildren(QAbstractItemView):
            if type(model := view.model()) in models and model.rowCount():
                filled.add(type(model))
                if model not in testers:
                    mode = QAbstractItemModelTester.FailureReportingMode.Warning
                    testers[model] = QAbstractItemModelTester(model, mode, model)
        return filled

    def watch_until(name):
        studio.wait(lambda: name in {each.__name__ for each in watch()})

    for module in pkgutil.walk_packages(ui_package.__path__, "studio.ui."):
        importlib.import_module(module.name)
    models = set(all_models())
    studio.window.start()
    entry = studio.settle().library.all(Entry)[0]
    studio.trigger("Simulate")
    watch_until("VerdictModel")
    studio.trigger("Previous turn")
    studio.trigger("Continuity")
    for title, name in (("Ledger", "GridModel"), ("Memories", "MemoryRows")):
        studio.show_story_view(title)
        watch_until(name)
        studio.story.focus.go_to_number(studio.story.focus.number - 1)

    studio.trigger("Problems")
    watch_until("SortedModel")
    studio.reveal(entry.book_id)
    watch_until("EntryTableModel")
    studio.trigger("Take a snapshot")
    studio.dismiss(studio.dialog(), "OK")
    studio.settle().trigger("Find and replace")
    dialog = studio.dialog()
    studio.wait(dialog.isActiveWindow)
    studio.type("the")
    watch_until("ReplacementModel")
    studio.type("re")
    dialog.reject()
    studio.activate()

    studio.reveal(entry.id)
    studio.trigger("Delete")
    studio.reveal(entry.book_id)
    studio.trigger("Snapshots")
    watch_until("DifferenceModel")
    studio.dismiss(studio.dialog(), "Restore the whole book")
    studio.settle()
    assert watch() == models
