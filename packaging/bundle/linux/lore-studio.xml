<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-lore-studio">
    <comment>Lore Studio project</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="lore-studio"/>
    <glob pattern="*.lore"/>
  </mime-type>
</mime-info>
