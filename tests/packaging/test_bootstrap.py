"""The script's decisions. Commands that would install something are recorded, not run."""

import ast
import importlib.util
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.support.paths import ROOT

SCRIPT = ROOT / "packaging" / "bootstrap.py"
PYTHON = Path(sys.executable)

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="system libraries are a Linux matter")


@pytest.fixture
def bootstrap():
    """Loaded by path, since `packaging` is also a library's name."""
    spec = importlib.util.spec_from_file_location("bootstrap", SCRIPT)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def commands(bootstrap):
    """What would have been run. Making an environment leaves a file where its Python goes."""
    lines = []

    def record(*command, env=None):
        lines.append(" ".join(map(str, command)))
        if "venv" in command:
            python = command[-1] / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
            python.parent.mkdir(parents=True, exist_ok=True)
            python.touch()
        return True

    bootstrap.run_aloud = record
    bootstrap.is_usable = Path.exists
    return lines


@pytest.fixture
def checkout(tmp_path):
    root = tmp_path / "my checkout"
    root.mkdir()
    (root / "pyproject.toml").write_text("first")
    return root


@pytest.fixture
def bare_debian(bootstrap, commands):
    """A release with t64 names, with no fonts and no Qt libraries until apt-get has run."""
    real_output_of = bootstrap.output_of
    answers = {
        "ldd": "\tlibEGL.so.1 => not found\n\tlibc.so.6 => /lib/libc.so.6 (0x1)\n"
        "\tlibglib-2.0.so.0 => not found\n\tlibgthread-2.0.so.0 => not found\n",
        "apt-cache": "Package: libglib2.0-0t64\nProvides: libglib2.0-0\n",
    }

    def output_of(program, *arguments):
        if program == "ldd" and commands:
            return ""
        return answers.get(program) or real_output_of(program, *arguments)

    bootstrap.output_of = output_of
    bootstrap.has_apt = lambda: True
    bootstrap.is_root = lambda: False
    bootstrap.FONT_FOLDERS = ()


def test_an_old_python_can_read_the_script_and_is_told_so(bootstrap):
    ast.parse(SCRIPT.read_text(encoding="utf-8"), feature_version=(3, 7))
    with pytest.raises(bootstrap.SetupError, match=r"needs Python 3\.11 or newer, and .* is 3\.9\.2"):
        bootstrap.require_python((3, 9, 2))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert project["requires-python"] == ">={}.{}".format(*bootstrap.OLDEST_PYTHON)


@pytest.mark.parametrize(("arguments", "status"), [([], 2), (["tset"], 2), (["--help"], 0)])
def test_usage(arguments, status):
    result = subprocess.run([PYTHON, SCRIPT, *arguments], capture_output=True, text=True)
    assert result.returncode == status
    assert "bootstrap.py run" in result.stderr


def test_it_installs_once_and_adds_tools_when_asked(bootstrap, commands, checkout):
    for with_tools in (False, False, True, True, False):
        bootstrap.prepare_environment(checkout, with_tools)
    make, plain, tools = commands
    assert make.endswith(f"-m venv {checkout / '.venv'}")
    assert plain.endswith(f"--editable {checkout}")
    assert tools.endswith(f"--editable {checkout}[dev]")


def test_it_installs_again_after_a_change_or_a_move(bootstrap, commands, checkout):
    bootstrap.prepare_environment(checkout, False)
    (checkout / "pyproject.toml").write_text("second")
    bootstrap.prepare_environment(checkout, False)
    bootstrap.prepare_environment(checkout.rename(checkout.with_name("moved")), False)
    assert ["pip install" in line for line in commands] == [False, True, True, True]


def test_an_install_that_broke_off_is_not_trusted(bootstrap, commands, checkout):
    bootstrap.prepare_environment(checkout, False)
    record, bootstrap.run_aloud = bootstrap.run_aloud, lambda *_: False
    with pytest.raises(bootstrap.SetupError, match="pip could not install"):
        bootstrap.prepare_environment(checkout, True)
    bootstrap.run_aloud = record
    commands.clear()
    bootstrap.prepare_environment(checkout, False)
    assert ["pip install" in line for line in commands] == [True]


@pytest.mark.usefixtures("bare_debian")
def test_debians_missing_venv_package_is_named(bootstrap, checkout, monkeypatch):
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    with pytest.raises(
        bootstrap.SetupError, match=rf"sudo apt-get install .* python3\.{sys.version_info.minor}-venv"
    ):
        bootstrap.prepare_environment(checkout, False)


@pytest.mark.parametrize(
    ("library", "package"),
    [
        ("libEGL.so.1", "libegl1"),
        ("libX11.so.6", "libx11-6"),
        ("libxcb-cursor.so.0", "libxcb-cursor0"),
        ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
        ("libgssapi_krb5.so.2", "libgssapi-krb5-2"),
        ("libz.so.1", "zlib1g"),
    ],
)
def test_package_names(bootstrap, library, package):
    assert bootstrap.package_for(library) == package


@pytest.mark.parametrize(
    ("environ", "platforms"),
    [
        ({"DISPLAY": ""}, []),
        ({"DISPLAY": ":0"}, ["xcb"]),
        ({"DISPLAY": ":0", "WAYLAND_DISPLAY": "wayland-0"}, ["xcb", "wayland"]),
        ({"DISPLAY": ":0", "QT_QPA_PLATFORM": "offscreen:size=1"}, ["offscreen"]),
    ],
)
def test_platforms(bootstrap, environ, platforms):
    assert bootstrap.qt_platforms(environ) == platforms


@linux_only
def test_the_loader_is_asked_about_qts_own_files(bootstrap, tmp_path, monkeypatch):
    assert bootstrap.missing_libraries(PYTHON, ["offscreen"]) == []
    ldd = tmp_path / "ldd"
    ldd.write_text('#!/bin/sh\nfor file; do echo "  ${file##*/} => not found"; done\n')
    ldd.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert {"QtWidgets.abi3.so", "libqxcb.so"} <= set(bootstrap.missing_libraries(PYTHON, ["xcb"]))


@linux_only
@pytest.mark.usefixtures("bare_debian")
def test_a_user_gets_the_line_that_root_runs(bootstrap, commands):
    packages = "libegl1 libglib2.0-0t64 fonts-dejavu-core"
    with pytest.raises(
        bootstrap.SetupError, match=f"sudo apt-get install -y --no-install-recommends {packages}\n"
    ):
        bootstrap.prepare_qt(PYTHON, ["xcb"])
    assert commands == []
    bootstrap.is_root = lambda: True
    bootstrap.prepare_qt(PYTHON, ["xcb"])
    assert commands == ["apt-get update -qq", f"apt-get install -y --no-install-recommends -qq {packages}"]


@linux_only
@pytest.mark.usefixtures("bare_debian")
def test_only_the_window_needs_system_packages(bootstrap, commands):
    bootstrap.is_root = lambda: True
    bootstrap.prepare_qt(PYTHON, [])
    bootstrap.prepare_qt(PYTHON, ["xcb"], ["list", "book.json"])
    assert commands == []
    bootstrap.prepare_qt(PYTHON, ["xcb"], ["book.json"])
    assert commands


def test_check_runs_every_check_and_names_the_failed(bootstrap, capsys):
    bootstrap.prepare_environment = lambda *_, **__: PYTHON
    bootstrap.CHECKS = {"a": ("-c", "exit(1)"), "b": ("-c", ""), "c": ("-c", "exit(3)")}
    assert bootstrap.main(["check"]) == 1
    assert "Failed: a, c." in capsys.readouterr().err
