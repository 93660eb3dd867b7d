import pytest

from studio.tokens.install import set_install_folder
from studio.ui.simulate.profile_dialog import ProfileDialog
from tests.support.tokenizer_files import write_install

pytestmark = pytest.mark.usefixtures("vocabularies")


def test_a_family_has_a_stand_in_until_the_folder_is_chosen(studio, tmp_path):
    studio.simulate("Oda").trigger("Profile settings")
    dialog = studio.dialog(ProfileDialog)
    picker = dialog.tokenizer
    studio.choose(picker.chooser, "claude")
    assert studio.settle().settle().replays.request.profile.tokenizer == "cl100k_base"
    assert "Counting with cl100k_base" in picker.state.text()

    studio.press_button("SillyTavern’s folder…", picker)
    studio.pick_file(write_install(tmp_path / "ST"))
    assert studio.settle().settle().replays.request.profile.tokenizer == "claude"
    assert studio.replays.overview.turns
    assert picker.state.text().endswith("ST")

    dialog.reject()
    set_install_folder(None)  # as in a new process
    assert studio.restart().engine.vocabulary.name == "claude"
