#!/bin/sh
# Adds this folder's Lore Studio to your applications menu, and has .lore files open in it.
# With --remove, takes that back. Your projects are never touched.
set -eu
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/lore-studio.desktop
type=$data/mime/packages/lore-studio.xml
icon=$data/icons/hicolor/scalable/apps/lore-studio.svg

case ${1:-} in
'')
    mkdir -p "${entry%/*}" "${type%/*}" "${icon%/*}"
    cp "$here/lore-studio.xml" "$type"
    cp "$here/lore-studio.svg" "$icon"
    # A desktop entry escapes twice: once for its quotes, and once as a string.
    program=$(printf '%s\n' "$here/lore-studio" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    { grep -v '^Exec=' "$here/lore-studio.desktop"; printf 'Exec="%s" %%F\n' "$program"; } >"$entry"
    echo "Lore Studio is in your applications menu. Run this again if you move its folder."
    ;;
--remove)
    rm -f "$entry" "$type" "$icon"
    echo "Lore Studio is out of your applications menu. You can delete its folder."
    ;;
*)
    echo "Usage: install.sh [--remove]" >&2
    exit 2
    ;;
esac
if command -v update-mime-database >/dev/null && [ -d "${type%/*}" ]; then
    update-mime-database "$data/mime"
fi
if command -v update-desktop-database >/dev/null && [ -d "${entry%/*}" ]; then
    update-desktop-database "${entry%/*}"
fi
