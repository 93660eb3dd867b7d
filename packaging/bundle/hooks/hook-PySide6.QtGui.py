"""Replaces PyInstaller's hook, so that unused plugins do not draw in GTK, QML, PDF and their libraries."""

from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

UNUSED_KINDS = {"egldeviceintegrations", "generic"}
UNUSED_PLUGINS = ("eglfs", "gtk3", "linuxfb", "minimal", "pdf", "virtualkeyboard", "vkkhrdisplay", "vnc")

hiddenimports, _plugins, datas = add_qt6_dependencies(__file__)
binaries = [
    (source, folder)
    for source, folder in _plugins
    if Path(folder).name not in UNUSED_KINDS and not any(name in Path(source).name for name in UNUSED_PLUGINS)
]
