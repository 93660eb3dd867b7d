import pytest

from studio.formats.sillytavern.settings import InstallSettings


def chat(source, model=None):
    named = {} if model is None else {f"{source}_model": model}
    return InstallSettings(
        {"main_api": "openai", "oai_settings": {"chat_completion_source": source, **named}}
    )


@pytest.mark.parametrize(
    ("source", "model", "name"),
    [
        ("openai", None, "cl100k_base"),
        ("openai", "o1", "o200k_base"),
        ("openai", "o1-pro", "cl100k_base"),
        ("azure_openai", "gpt-4o", "o200k_base"),
        ("custom", "my-llama-3-8b", "llama3"),
        ("custom", "My-Llama-3-8B", "cl100k_base"),
        ("custom", "mistral-nemo", "mistral"),
        ("makersuite", None, "gemma"),
        ("mistralai", None, "mistral"),
        ("mistralai", "open-mistral-nemo", "nemo"),
        ("xai", "claude", "cl100k_base"),
        ("cohere", None, "command-r"),
        ("groq", None, "llama3"),
        ("groq", "mixtral-8x7b", "mistral"),
        ("perplexity", "llama-2", "llama"),
        ("chutes", "google/Gemma-3", "gemma"),
        ("chutes", "llama-2", "llama3"),
        ("electronhub", None, "o200k_base"),
        ("workers_ai", None, "llama3"),
        ("openrouter", "openai/gpt-5", "cl100k_base"),
        ("openrouter", "anthropic/claude-sonnet-4", "claude"),
    ],
)
def test_chat_completion_goes_by_source_and_model(source, model, name):
    assert chat(source, model).tokenizer() == (name, True)


def test_openrouters_list_decides_and_is_guessed_only_when_absent():
    settings = chat("openrouter", gemini := "google/gemini-2.5-pro")
    assert settings.tokenizer([{"id": gemini, "architecture": {"tokenizer": "Gemini"}}]) == ("gemma", True)
    assert settings.tokenizer([{"id": "other"}]) == ("cl100k_base", True)
    assert settings.tokenizer() == ("gemma", False)
    assert chat("openrouter", "someone/harbor").tokenizer() == ("cl100k_base", False)


@pytest.mark.parametrize(
    ("number", "backend", "model", "chosen"),
    [
        (13, "koboldcpp", "", ("gemma", True)),
        ("2", "generic", "", ("cl100k_base", True)),
        (99, "generic", "Meta-Llama-3-8B", ("llama3", True)),
        (99, "generic", "harbor-13b", ("llama", True)),
        (99, "vllm", "Mixtral-8x7B", ("mistral", False)),
        ([], "generic", None, ("llama", False)),
    ],
)
def test_text_completion_goes_by_the_list_and_then_the_model(number, backend, model, chosen):
    document = {
        "main_api": "textgenerationwebui",
        "power_user": {"tokenizer": number},
        "textgenerationwebui_settings": {"type": backend, f"{backend}_model": model},
    }
    assert InstallSettings(document).tokenizer() == chosen
