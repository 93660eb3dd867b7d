"""Sets Lore Studio up in .venv, on a machine that has only Python, and then:

python3 packaging/bootstrap.py run [ARGS...]    opens the studio, or runs one of its commands
python3 packaging/bootstrap.py test [ARGS...]   runs all the tests, or else pytest with ARGS
python3 packaging/bootstrap.py check            runs the linter, formatter, type and import checks
python3 packaging/bootstrap.py bundle           builds the desktop bundle in dist/, and smoke-tests it
"""

# Standard library only, in syntax that an old Python can read far enough to be told that it is too old.
from __future__ import annotations

import hashlib
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OLDEST_PYTHON = (3, 11)
CHECKS = {
    "ruff check": ("-m", "ruff", "check", "."),
    "ruff format": ("-m", "ruff", "format", "--check", "."),
    "mypy": ("-m", "mypy"),
    "lint-imports": ("-c", "from importlinter.cli import lint_imports_command as lint; lint()"),
}
ON_SEVERAL_CORES = ("--numprocesses", "logical", "--maxprocesses", "4")

QT_MODULES = ("Gui", "Widgets", "Svg", "Network")
FONT_PACKAGE = "fonts-dejavu-core"
FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts")
# Debian names most library packages after the library's file. These are the exceptions.
IRREGULAR_PACKAGES = {
    "libbrotlicommon.so.1": "libbrotli1",
    "libbrotlidec.so.1": "libbrotli1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libz.so.1": "zlib1g",
}


class SetupError(Exception):
    """Its text is a whole message that says what to do."""


def say(text: str) -> None:
    """Standard output is left to the studio, whose commands print JSON there."""
    print(text, file=sys.stderr, flush=True)


def run_aloud(*command: str | Path, env: Mapping[str, str] | None = None) -> bool:
    return subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, env=env) == 0


def output_of(*command: str | Path) -> str:
    """Empty if the command fails or does not exist."""
    try:
        result = subprocess.run(
            command, capture_output=True, text=True, errors="replace", env={**os.environ, "LC_ALL": "C"}
        )
    except OSError:
        return ""
    return result.stdout if result.returncode == 0 else ""


def has_apt() -> bool:
    return Path("/etc/debian_version").exists() and shutil.which("apt-get") is not None


def is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def package_for(library: str) -> str:
    if library in IRREGULAR_PACKAGES:
        return IRREGULAR_PACKAGES[library]
    stem, _, version = library.lower().replace("_", "-").partition(".so.")
    return f"{stem}-{version}" if stem[-1].isdigit() else stem + version


def as_apt_names(packages: Sequence[str]) -> list[str]:
    """Since Ubuntu 24.04 and Debian 13, some libraries' packages end in t64."""
    listing = output_of("apt-cache", "show", *(f"{package}t64" for package in packages))
    known = re.findall(r"^Package: (\S+)t64$", listing, re.MULTILINE)
    return [f"{package}t64" if package in known else package for package in packages]


def install_packages(packages: Sequence[str], need: str) -> None:
    """Installs them as root. Anyone else is given the line to run."""
    install = ("apt-get", "install", "-y", "--no-install-recommends")
    if not is_root():
        line = f"sudo apt-get update; sudo {' '.join([*install, *as_apt_names(packages)])}"
        raise SetupError(f"{need} Run this line, then try again:\n\n    {line}\n")
    say(f"{need} Installing with apt-get.")
    run_aloud("apt-get", "update", "-qq")  # one unreachable source need not stop the install
    names = as_apt_names(packages)
    if not run_aloud(*install, "-qq", *names, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"}):
        raise SetupError(f"apt-get could not install {' '.join(names)}. Its reason is above.")


def require_python(version: Sequence[int]) -> None:
    if tuple(version) < OLDEST_PYTHON:
        needed, found = (".".join(map(str, each)) for each in (OLDEST_PYTHON, version))
        raise SetupError(
            f"Lore Studio needs Python {needed} or newer, and {sys.executable} is {found}. "
            "Install a newer one (https://www.python.org/downloads/) and run this script with it."
        )


def require_venv_module() -> None:
    if importlib.util.find_spec("venv") and importlib.util.find_spec("ensurepip"):
        return
    need = "This Python lacks the venv or ensurepip module, which set-up needs."
    if not has_apt():
        raise SetupError(f"{need} Install it with your system's package manager.")
    install_packages([f"python3.{sys.version_info.minor}-venv"], need)


def make_environment(folder: Path) -> None:
    require_venv_module()
    say(f"Making a Python environment in {folder}")
    clear = ["--clear"] if (folder / "pyvenv.cfg").exists() else []  # never empty some other folder
    if not run_aloud(sys.executable, "-m", "venv", *clear, folder):
        raise SetupError(f"Could not make a Python environment in {folder}. The reason is above.")


def is_usable(python: Path) -> bool:
    return bool(
        output_of(python, "-c", f"import pip, sys; assert sys.version_info >= {OLDEST_PYTHON}; print(1)")
    )


def prepare_environment(root: Path, with_tools: bool) -> Path:
    return install_into(root / ".venv", root, "[dev]" if with_tools else "")


def install_into(folder: Path, root: Path, extra: str) -> Path:
    """Returns its Python. A stamp, written last, tells a finished install from a stale or broken one."""
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    stamp = folder / "lore-studio.stamp"
    # The install points at the checkout, so moving that makes it stale too.
    state = hashlib.sha256(os.fsencode(root) + (root / "pyproject.toml").read_bytes()).hexdigest()
    if python.exists() and stamp.exists() and stamp.read_text() in (state + extra, state + "[dev]"):
        return python
    stamp.unlink(missing_ok=True)
    if not is_usable(python):
        make_environment(folder)
    say("Installing what Lore Studio needs. The first time, this takes a minute or two.")
    pip = (python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    if not run_aloud(*pip, "--editable", f"{root}{extra}"):
        raise SetupError("pip could not install Lore Studio. Its reason is above. Run this again to retry.")
    stamp.write_text(state + extra)
    return python


def qt_platforms(environ: Mapping[str, str]) -> list[str]:
    """The plugins that Qt may open a window with; none without a display."""
    if environ.get("QT_QPA_PLATFORM"):
        return [re.split("[:;]", environ["QT_QPA_PLATFORM"])[0]]
    return [name for name, sign in (("xcb", "DISPLAY"), ("wayland", "WAYLAND_DISPLAY")) if environ.get(sign)]


def missing_libraries(python: Path, platforms: Sequence[str]) -> list[str]:
    """What the system's loader cannot find for Qt's modules and these platform plugins."""
    site = output_of(python, "-c", "import sysconfig; print(sysconfig.get_path('platlib'))").strip()
    patterns = [f"Qt{module}.*.so" for module in QT_MODULES]
    patterns += [f"Qt/plugins/platforms/libq{platform}*.so" for platform in platforms]
    files = [file for pattern in patterns for file in Path(site, "PySide6").glob(pattern)]
    return sorted(set(re.findall(r"^\s*(\S+) => not found", output_of("ldd", *files), re.MULTILINE)))


def has_fonts() -> bool:
    folders = (Path(folder).expanduser() for folder in FONT_FOLDERS)
    return any(file for folder in folders for file in folder.rglob("*.[oOtT][tT][fFcC]"))


def is_command(python: Path, arguments: Sequence[str]) -> bool:
    ask = "import sys; from studio.cli.commands import is_meant_for_cli as cli; print(cli(sys.argv[1:]))"
    return bool(arguments) and output_of(python, "-P", "-c", ask, *arguments).strip() == "True"


def prepare_qt(python: Path, platforms: Sequence[str], arguments: Sequence[str] = ()) -> None:
    if sys.platform != "linux" or not platforms:
        return
    libraries = missing_libraries(python, platforms)
    fonts = [FONT_PACKAGE] if has_apt() and not has_fonts() else []
    if not (libraries or fonts) or is_command(python, arguments):
        return
    if not has_apt():
        say(f"Qt may not start until your package manager provides these: {', '.join(libraries)}.")
        return
    packages = sorted({package_for(library) for library in libraries}) + fonts
    install_packages(packages, "Qt needs system packages that this machine lacks.")
    still_missing = missing_libraries(python, platforms)
    if still_missing:
        raise SetupError(f"Qt still cannot find these libraries: {', '.join(still_missing)}.")


def hand_over(python: Path, *arguments: str) -> int:
    """Becomes the program where the system allows it, so that signals reach it directly."""
    if sys.platform != "win32":
        os.execv(python, (python, *arguments))
    return subprocess.call([python, *arguments])


def run(arguments: Sequence[str]) -> int:
    python = prepare_environment(ROOT, with_tools=False)
    prepare_qt(python, qt_platforms(os.environ), arguments)
    return hand_over(python, "-P", "-m", "studio", *arguments)


def test(arguments: Sequence[str]) -> int:
    python = prepare_environment(ROOT, with_tools=True)
    prepare_qt(python, qt_platforms({"QT_QPA_PLATFORM": "offscreen", **os.environ}))
    os.chdir(ROOT)
    return hand_over(python, "-m", "pytest", *(arguments or ON_SEVERAL_CORES))


def check() -> int:
    python = prepare_environment(ROOT, with_tools=True)
    failed = [name for name, command in CHECKS.items() if subprocess.call([python, *command], cwd=ROOT)]
    say(f"Failed: {', '.join(failed)}." if failed else "All checks passed.")
    return 1 if failed else 0


def bundle() -> int:
    # An environment of its own, or PyInstaller would sweep up whatever the test tools brought.
    python = install_into(ROOT / ".venv-bundle", ROOT, "[bundle,embeddings]")
    prepare_qt(python, ["xcb"])  # the bundle carries the system libraries that it finds here
    return hand_over(python, str(ROOT / "packaging" / "bundle" / "build.py"))


def main(arguments: list[str]) -> int:
    try:
        require_python(sys.version_info[:3])
        if arguments[:1] == ["run"]:
            return run(arguments[1:])
        if arguments[:1] == ["test"]:
            return test(arguments[1:])
        if arguments == ["check"]:
            return check()
        if arguments == ["bundle"]:
            return bundle()
    except SetupError as error:
        say(str(error))
        return 2
    except OSError as error:
        say(f"Set-up failed: {error}")
        return 2
    except KeyboardInterrupt:
        return 130
    say(__doc__)
    return 0 if arguments in (["-h"], ["--help"]) else 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
