"""These errors say why a tokenizer cannot be used."""

from studio.common.errors import StudioError


class VocabularyMissing(StudioError):
    """The name is unknown, or its vocabulary is absent or unreadable."""


class FetchFailed(VocabularyMissing):
    """A download did not end in a sound file."""
