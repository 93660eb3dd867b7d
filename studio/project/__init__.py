"""The project file: tables, migrations, and edits that can be undone."""
