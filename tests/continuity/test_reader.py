from studio.continuity.prose.reader import ParsedProse, Reader
from studio.continuity.prose.timeline import Passage
from studio.continuity.records import Entity


def test_a_new_name_makes_only_its_own_passages_be_read_again():
    ada, bo = (Entity(story_id="s", name=name) for name in ("Ada", "Bo"))
    of_ada, of_bo = Passage("1", "Ada laughs."), Passage("2", "Bo laughs.")
    old, new = Reader(parsed := ParsedProse()), Reader(parsed)
    old.know([ada])
    before = old.events(of_ada)
    assert before and not old.events(of_bo)
    new.know([ada, bo])
    assert new.events(of_ada) is before
    assert [each.who for each in new.events(of_bo)] == [(bo.id,)]
    assert not old.events(of_bo)
