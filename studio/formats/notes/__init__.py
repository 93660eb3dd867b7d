"""A world that was written elsewhere: a folder of Markdown notes, or one document."""
