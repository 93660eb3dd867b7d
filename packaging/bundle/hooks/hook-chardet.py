"""chardet is compiled, so PyInstaller sees neither its imports nor its models."""

from importlib.metadata import files

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

datas = collect_data_files("chardet")
hiddenimports = [
    *collect_submodules("chardet"),
    *(file.name.partition(".")[0] for file in files("chardet") or () if "__mypyc" in file.name),
]
