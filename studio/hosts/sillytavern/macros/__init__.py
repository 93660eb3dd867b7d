"""SillyTavern's macros: how they are written, and what each gives."""
