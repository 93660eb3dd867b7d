"""Why a tokenizer is not to be had."""

from studio.common.errors import StudioError


class VocabularyMissing(StudioError):
    """The name is unknown, or its vocabulary is absent or unreadable."""


class FetchFailed(VocabularyMissing):
    """A download did not end in a sound file."""
