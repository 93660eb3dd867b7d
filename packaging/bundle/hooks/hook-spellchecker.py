"""The dictionaries are data files, which PyInstaller does not see."""

from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("spellchecker", includes=["resources/*.json.gz"])
