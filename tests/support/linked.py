"""A project with a linked install, worked through the workflows."""

from studio.hosts.registry import run_replay
from studio.lore import fields
from studio.lore.book import Book
from studio.project.edit import Edit
from studio.workflows.sillytavern.fetching import fetch
from studio.workflows.sillytavern.import_planner import ImportPlanner
from studio.workflows.sillytavern.sending import prepare_sending
from studio.workflows.simulate import simulation
from tests.hosts.building import answer_of


class Linked:
    def __init__(self, project, install):
        self.project, self.library, self.install = project, project.library, install

    def begin(self, name):
        listing = self.install.listing()
        everything = (*listing.chats, *listing.characters, *listing.personas, *listing.books)
        chosen = next(each for each in everything if each.name == name)
        return ImportPlanner(self.library.everything(), fetch(self.install, chosen))

    def bring(self, name):
        arrival = self.begin(name).plan()
        self.project.apply(arrival.edit)
        return arrival

    def request(self, setup):
        resolved = simulation.resolve_setup(self.library, setup)
        return simulation.request_for(self.library, resolved, resolved.profile.tokenizer)

    def tiers(self, setup):
        return sorted((each.tier.value, each.lorebook.book.name) for each in self.request(setup).books)

    def turns(self, setup):
        return answer_of(run_replay(self.request(setup)))

    def book(self, name):
        return self.library.lorebook(next(each.id for each in self.library.all(Book) if each.name == name))

    def entries(self, name):
        return self.book(name).entries_in_tree_order()

    def texts(self, name):
        return [each.get(fields.CONTENT) for each in self.entries(name)]

    def write(self, name, row, text):
        self.project.apply(Edit("type", [self.entries(name)[row].with_value(fields.CONTENT, text)]))

    def prepare(self, book, name=""):
        return prepare_sending(self.install, self.library.everything(), self.book(book).book.id, name)

    def send(self, book, name=""):
        self.sent = self.prepare(book, name).send()
        self.project.apply(self.sent.edit, undoable=False)
        return next(iter(self.sent.backups), None)
