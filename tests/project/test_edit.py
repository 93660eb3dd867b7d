from studio.project.edit import Edit, Origin
from studio.project.project import Project
from tests.support.world import entry, mill_records


def test_joining_edits_keeps_all_that_the_first_says():
    oda, pim = entry("Oda", 1), entry("Pim", 2)
    said = {"merge_key": "key", "origin": Origin.FILE, "done": "Read it.", "is_plain": True}
    joined = Edit("read", [oda], [pim], **said).then(Edit("other", [pim]))
    assert joined == Edit("read", (oda, pim), (), **said)


def test_a_change_has_its_edits_origin_and_an_undo_is_a_restoration(tmp_path):
    with Project.create(tmp_path / "mill.lore", mill_records()) as project:
        assert project.apply(Edit("read", [entry("New", 20)], origin=Origin.FILE)).origin is Origin.FILE
        assert (project.undo().origin, project.redo().origin) == (Origin.RESTORE, Origin.RESTORE)


def test_only_a_deletion_with_another_cause_keeps_its_label(tmp_path):
    with Project.create(tmp_path / "mill.lore", mill_records()) as project:
        project.apply(Edit.deleting("Oda", [project.library.record("Oda")]))
        project.apply(Edit("cut Pim", remove=[project.library.record("Pim")]))
        assert [each.label for each in project.deleted()] == ["cut Pim", ""]
