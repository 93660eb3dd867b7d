import pytest


@pytest.fixture(scope="module", autouse=True)
def _with_vocabularies(vocabularies):
    """Recorded and generated scenarios name the tokenizers that their budgets are counted with."""
