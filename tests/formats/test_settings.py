import json

import pytest

from studio.common.errors import StudioError
from studio.formats.sillytavern.settings import read_settings

STATED = {
    "world_info_depth": "5",
    "world_info_recursive": False,
    "world_info_character_strategy": 2,
    "other": 1,
}


def settings_in(tmp_path, document):
    path = tmp_path / "settings.json"
    path.write_text(json.dumps(document), encoding="utf-8-sig")
    return read_settings(path)


@pytest.mark.parametrize("document", [STATED, {"world_info_settings": STATED, "world_info_depth": 1}])
def test_settings_are_read_nested_or_flat(tmp_path, document):
    assert settings_in(tmp_path, document) == {"depth": 5, "recursive": False, "character_strategy": 2}


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ([], "not a file of SillyTavern"),
        ({}, "no World Info settings"),
        ({"world_info_budget": "lots"}, "world_info_budget"),
    ],
)
def test_other_files_are_refused(tmp_path, document, cause):
    with pytest.raises(StudioError, match=rf"settings\.json: .*{cause}"):
        settings_in(tmp_path, document)
