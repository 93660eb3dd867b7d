"""Only the short word lists are read. The long ones would add 50 MB."""

from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("wordfreq", includes=["data/small_*"])
