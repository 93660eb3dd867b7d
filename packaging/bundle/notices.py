"""Writes the third-party notices, by tracing each bundled file to its owner."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path
from typing import NamedTuple

TEXTS = Path(__file__).with_name("licences")
_LICENCE_FILE = re.compile(r"(licen[cs]e|copying|notice|thirdpartynotices)(?!.*\.py[ci]?$)", re.IGNORECASE)
_SHARED_TEXT = re.compile(r"/usr/share/common-licenses/[\w.+-]*\w")
# These wheels carry no licence text.
_STANDARD_TEXTS = {
    "cobble": ("cobble",),
    "flatbuffers": ("Apache-2.0",),
    "pyside6_essentials": ("Qt", "LGPL-3.0", "GPL-3.0"),
    "sentencepiece": ("Apache-2.0",),
    "shiboken6": ("Qt",),
    "tokenizers": ("Apache-2.0",),
}


class Notice(NamedTuple):
    title: str
    text: str


class MissingLicenceError(Exception):
    """A library would be shipped without its terms."""


def notices_for(sources: Iterable[str], project: Path) -> str:
    """`sources` are the files that the bundle is made from; those of the project itself need no notice."""
    files = {Path(os.path.realpath(source)) for source in sources if Path(source).is_file()}
    notices, strangers = [_python()], set(files)
    for package in sorted(distributions(), key=lambda each: each.name.lower()):
        owned = files & _files_of(package)
        strangers -= owned
        if owned and package.name != "lore-studio":
            notices.append(_package(package))
    notices += _assets(files)
    homes = [Path(home).resolve() for home in (project, sysconfig.get_path("stdlib"))]
    notices += _system_libraries(file for file in strangers if not any(map(file.is_relative_to, homes)))
    contents = "\n".join(f"  {notice.title}" for notice in notices)
    sections = (f"{'=' * 78}\n{title}\n{'=' * 78}\n\n{text.strip()}" for title, text in notices)
    opening = f"Lore Studio is under the MIT licence (LICENSE). This bundle also holds:\n\n{contents}"
    return "\n\n".join([opening, *sections]) + "\n"


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _files_of(package: Distribution) -> set[Path]:
    root = Path(str(package.locate_file(""))).resolve()
    return {root / file for file in package.files or ()}


def _python() -> Notice:
    places = (
        Path(sysconfig.get_path("stdlib"), "LICENSE.txt"),
        Path(sys.base_prefix, "LICENSE.txt"),
        Path(sys.base_prefix, "LICENSE_PYTHON.txt"),  # conda's, on Windows
    )
    if not (found := next(filter(Path.is_file, places), None)):
        raise MissingLicenceError(f"This Python has no LICENSE.txt in {places[0].parent}.")
    return Notice(f"Python {sys.version.split()[0]}", _read(found))


def _package(package: Distribution) -> Notice:
    files = sorted(file for file in _files_of(package) if _is_licence(file))
    standard = _STANDARD_TEXTS.get(package.name.lower().replace("-", "_"), ())
    files += [TEXTS / f"{name}.txt" for name in standard]
    if not files:
        raise MissingLicenceError(f"{package.name} has no licence text. Name one in {Path(__file__).name}.")
    return Notice(f"{package.name} {package.version}", "\n\n".join(dict.fromkeys(map(_read, files))))


def _is_licence(file: Path) -> bool:
    is_declared = "licenses" in file.parts and any(part.endswith(".dist-info") for part in file.parts)
    return (is_declared or bool(_LICENCE_FILE.match(file.name))) and file.is_file()


def _assets(files: set[Path]) -> Iterator[Notice]:
    """What travels inside a package, on terms of its own."""
    if any(file.name.startswith("phosphor") for file in files):
        yield Notice("Phosphor icon font", _read(TEXTS / "Phosphor.txt"))
    if any(file.name.startswith("libicu") for file in files):
        yield Notice("ICU, as shipped with Qt", _read(TEXTS / "ICU.txt"))
    if any(file.parent.name == "vocabularies" for file in files):
        origin = "OpenAI publishes these for tiktoken, whose licence follows."
        yield Notice("Tokenizer vocabularies", f"{origin}\n\n{_package(distribution('tiktoken')).text}")


def _system_libraries(files: Iterable[Path]) -> Iterator[Notice]:
    owners = {file: _debian_package(file) for file in files if not file.name.startswith("libpython")}
    texts = {name: _read(_copyright(name)) for name in sorted(set(owners.values())) if name}
    for name, text in texts.items():
        yield Notice(f"{name} (system library)", text)
    for path in sorted(set(_SHARED_TEXT.findall("\n".join(texts.values())))):
        if Path(path).is_file():
            yield Notice(f"{path}, to which those refer", _read(Path(path)))
    if unknown := sorted(file.name for file, owner in owners.items() if not owner):
        print(f"No licence was found for these; add theirs before you publish: {', '.join(unknown)}")
        yield Notice("Other system libraries, under their own licences", "\n".join(unknown))


def _debian_package(file: Path) -> str:
    if not shutil.which("dpkg-query"):
        return ""
    # The database may know /usr/lib by its older name, /lib.
    names = (str(file), str(file).removeprefix("/usr"))
    listing = subprocess.run(["dpkg-query", "--search", *names], capture_output=True, text=True).stdout
    name = listing.partition(":")[0]
    return name if name and _copyright(name).is_file() else ""


def _copyright(package: str) -> Path:
    return Path("/usr/share/doc", package, "copyright")
