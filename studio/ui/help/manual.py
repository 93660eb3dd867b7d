"""A window for reading and searching the manual, which is installed with the studio."""

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QKeySequence, QTextCursor, QTextDocument
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QTextEdit, QWidget

from studio.common.locations import manual_folder
from studio.ui.help.pages import Section, read_pages, search
from studio.ui.theme.theme import color
from studio.ui.widgets.basics import column, frame, label, row, splitter, tool_button
from studio.ui.widgets.item_views import ListKeys
from studio.ui.widgets.menus import action
from studio.ui.widgets.text import search_box

_PICTURE_WIDTH = 680
_STYLE = """
    p, li {{ line-height: 115% }} li {{ margin-bottom: 4px }} h2 {{ margin-top: 22px }}
    table {{ border-collapse: collapse }} td, th {{ border: 1px solid {outline}; padding: 4px 8px }}
    th {{ text-align: left }} pre {{ white-space: pre-wrap }} p.picture {{ line-height: 100% }}
"""


class ManualWindow(QDialog):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.pages = read_pages()
        self.page_name = ""
        self._listed: list[Section] = []
        self._trail: list[tuple[str, int]] = []  # each page that a link left, and how far it was scrolled
        self.search = search_box("Search the manual")
        self.contents = QListWidget()
        self.nothing = label("No page has all these words.", "muted", wrap=True)
        self.back = tool_button("arrow-left", "Back", self._go_back, "Alt+Left")
        self.page = QTextBrowser(openLinks=False)
        self._lay_out(window)
        ListKeys(self.search, self.contents)
        self.search.textChanged.connect(self._list)
        self.contents.currentRowChanged.connect(self._show_row)
        self.contents.clicked.connect(lambda index: self._show_row(index.row()))
        self.page.anchorClicked.connect(self._follow)
        self.addAction(action(self, "Search", self.search.setFocus, QKeySequence.StandardKey.Find))
        self.addAction(action(self, "Back", self.back.click, "Alt+Left"))
        self._list("")

    def show_page(self, name: str, anchor: str = "") -> None:
        page, document = self.pages[name], self.page.document()
        self.page_name = name
        document.setDefaultStyleSheet(_STYLE.format(outline=color("outline").name()))
        ratio = self.devicePixelRatioF()
        document.clear()
        for source in page.pictures:  # scaled here, as Qt's own scaling makes their text unreadable
            picture = QImage(manual_folder() / source)
            width = min(picture.width(), round(_PICTURE_WIDTH * ratio))
            picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(ratio)
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(source), picture)
        self.page.setHtml(page.html.replace("<p><img", '<p class="picture"><img'))
        self._mark(self.search.text().split())
        if anchor and anchor != page.sections[0].anchor:
            self.page.scrollToAnchor(anchor)
        self.back.setEnabled(bool(self._trail))
        if not self.search.text().strip():
            with QSignalBlocker(self.contents):
                self.contents.setCurrentRow(list(self.pages).index(name))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self.show_page(self.page_name)  # links keep the colour that they were made with

    def _lay_out(self, window: QWidget) -> None:
        self.setWindowTitle("Manual")
        self.resize(QSize(1040, 760).boundedTo(window.size() * 0.92))
        self.contents.setAccessibleName("The manual’s contents")
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.page.setAccessibleName("The manual’s page")
        self.page.setProperty("look", "bare")
        self.page.document().setDocumentMargin(20)
        self.page.document().setIndentWidth(24)
        top = row(self.back, self.search, spacing=4, grow=self.search)
        side = frame(column(top, self.nothing, self.contents, margins=10, grow=self.contents))
        self.setLayout(row(splitter("", (side, 280, 0), (frame(row(self.page), "page"), 760, 1))))
        self.search.setFocus()

    def _list(self, query: str) -> None:
        tops = [page.sections[0] for page in self.pages.values()]
        self._listed = search(self.pages, query) if query.strip() else tops
        row = 0 if query.strip() or not self.page_name else list(self.pages).index(self.page_name)
        with QSignalBlocker(self.contents):
            self.contents.clear()
        for each in self._listed:
            self.contents.addItem(
                each.title if each in tops else f"{each.title} · {self.pages[each.page].title}"
            )
        self.nothing.setVisible(not self._listed)
        self.contents.setCurrentRow(row)

    def _show_row(self, row: int) -> None:
        if row >= 0:
            self.show_page(self._listed[row].page, self._listed[row].anchor)

    def _mark(self, words: list[str]) -> None:
        marks = []
        for word in (each for each in words if len(each) > 1):
            cursor = QTextCursor(self.page.document())
            while not (cursor := self.page.document().find(word, cursor)).isNull():
                mark = QTextEdit.ExtraSelection()
                mark.cursor = cursor
                mark.format.setBackground(color("mark"))
                marks.append(mark)
        self.page.setExtraSelections(marks)

    def _follow(self, url: QUrl) -> None:
        if url.scheme() == "https":
            QDesktopServices.openUrl(url)
        else:
            self._trail.append((self.page_name, self.page.verticalScrollBar().value()))
            self.show_page(url.path() or self.page_name, url.fragment())

    def _go_back(self) -> None:
        name, scrolled = self._trail.pop()
        self.show_page(name)
        self.page.verticalScrollBar().setValue(scrolled)
