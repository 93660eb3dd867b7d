import errno
import os

import pytest

from studio.common.atomic import write_atomic
from studio.common.errors import StudioError


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes, and links need a privilege")
def test_a_link_is_followed_and_the_mode_kept(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    write_atomic(real, b"old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_atomic(link, b"new")
    assert (real.read_bytes(), real.stat().st_mode & 0o777, link.is_symlink()) == (b"new", 0o640, True)
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(("code", "cause"), [(errno.ENOSPC, "disk is full"), (errno.EACCES, "read-only")])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, code, cause):
    def fail(descriptor):
        raise OSError(code, os.strerror(code))

    path = tmp_path / "book.json"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(StudioError, match=rf"book\.json: .*{cause}"):
        write_atomic(path, b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_a_missing_folder_and_a_folder_in_the_way(tmp_path):
    with pytest.raises(StudioError, match="folder does not exist"):
        write_atomic(tmp_path / "gone" / "book.json", b"")
    with pytest.raises(StudioError, match="a folder has that name"):
        write_atomic(tmp_path, b"")
