# PyInstaller's recipe. build.py runs it, once the icon and the vocabularies are in build/bundle.
import sys
from pathlib import Path

HERE = Path(SPECPATH)
ROOT = HERE.parents[1]
STAGE = ROOT / "build" / "bundle"
sys.path[:0] = [str(HERE), str(ROOT)]

from notices import notices_for
from studio import __version__

UNUSED_MODULES = [
    *(f"PySide6.Qt{name}" for name in ("DBus", "Network", "OpenGL", "OpenGLWidgets", "Test")),
    *("hf_xet", "pkg_resources", "setuptools", "tkinter"),
    "readline",  # under the GPL
]
PROJECT_TYPE = "org.lore-studio.project"


def is_used(name):
    path = Path(name)
    if path.parts[:2] == ("qtawesome", "fonts"):
        return path.name.startswith("phosphor")
    return not (path.parts[0] == "PySide6" and path.suffix == ".qm")


def module_name(file):
    return ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


# Alembic reads migrations as source files.
migrations = list((ROOT / "studio/project/migrations").rglob("*.py"))
analysis = Analysis(
    [str(HERE / "entry.py")],
    pathex=[str(ROOT)],
    hookspath=[str(HERE / "hooks")],
    hiddenimports=[module_name(file) for file in ROOT.glob("studio/**/*.py") if file.stem.isidentifier()],
    excludes=UNUSED_MODULES,
    datas=[
        (str(ROOT / "resources"), "studio/_resources"),
        (str(ROOT / "docs"), "studio/_resources/manual"),
        *((str(file), "studio/_resources/vocabularies") for file in STAGE.glob("vocabularies/*")),
        *((str(file), str(file.parent.relative_to(ROOT))) for file in migrations),
    ],
)
datas = [entry for entry in analysis.datas if is_used(entry[0])]
sources = [source for _, source, _ in (*analysis.scripts, *analysis.pure, *analysis.binaries, *datas) if source]
notices = STAGE / "THIRD-PARTY-NOTICES.txt"
notices.write_text(notices_for(sources, ROOT), encoding="utf-8")
datas += [(file.name, str(file), "DATA") for file in (notices, ROOT / "LICENSE")]

archive = PYZ(analysis.pure)
icon = None if sys.platform == "linux" else str(STAGE / "lore-studio.png")
has_console = {"lore-studio": sys.platform != "darwin"}
if sys.platform == "win32":  # where a program either always opens a console or cannot print to one
    has_console["lore-studio-window"] = False
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)
    for name, console in has_console.items()
]
folder = COLLECT(*programs, analysis.binaries, datas, name="lore-studio", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Lore Studio.app",
        icon=icon,
        version=__version__,
        bundle_identifier="org.lore-studio.studio",
        info_plist={
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "Lore Studio project",
                    "CFBundleTypeRole": "Editor",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [PROJECT_TYPE],
                }
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": PROJECT_TYPE,
                    "UTTypeDescription": "Lore Studio project",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["lore"]},
                }
            ],
        },
    )
