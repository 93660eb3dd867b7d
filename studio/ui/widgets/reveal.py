"""Brings a control into view, and gives it the focus."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QAbstractSpinBox, QScrollArea, QStackedWidget, QTabBar, QWidget

from studio.ui.widgets.section import Section


def reveal(widget: QWidget) -> None:
    """Opens the sections and tabs around it. If it is hidden or disabled, its nearest neighbour is taken."""
    around = [widget]
    while not around[-1].isWindow() and (parent := around[-1].parentWidget()):
        if isinstance(parent, Section):
            parent.heading.setChecked(True)
        elif isinstance(parent, QStackedWidget) and isinstance(tabs := parent.property("tabs"), QTabBar):
            tabs.setCurrentIndex(parent.indexOf(around[-1]))
        around.append(parent)
    stops = (each for part in around for each in (part, *part.findChildren(QWidget)) if _takes_focus(each))
    if (control := next(stops, None)) is None:
        return
    control.setFocus(Qt.FocusReason.ShortcutFocusReason)
    if isinstance(control, QAbstractSpinBox):
        control.selectAll()
    if area := next((each for each in around if isinstance(each, QScrollArea)), None):
        # A section that was just opened has no size yet.
        QTimer.singleShot(50, widget, lambda: area.ensureWidgetVisible(widget, 0, 80))


def _takes_focus(widget: QWidget) -> bool:
    is_usable = widget.isVisibleTo(widget.window()) and widget.isEnabled()
    return is_usable and bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)
