from studio.ui.shell.menus import MENU_BAR, MENUS, SEPARATOR


def test_every_listed_id_has_an_action_and_every_action_is_listed(mill):
    listed = {each for _, ids in MENUS.values() for each in ids.split()} - {SEPARATOR}
    known = set(mill.shell.registry.by_id)
    assert listed | set(MENU_BAR) <= known
    assert known - listed - set(MENUS) == {"simulate.tests"}  # the status line's


def test_without_a_project_the_menus_hold_only_what_needs_none(studio):
    assert [menu.title() for menu in studio.menus()] == ["&File", "&View", "&Help"]
    in_file = [each.text() for each in studio.menus()[0].actions() if not each.isSeparator()]
    assert in_file == ["&New project…", "&Open a project…", "Open &recent", "&Quit"]
