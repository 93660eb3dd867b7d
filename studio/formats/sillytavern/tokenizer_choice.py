"""Chooses a tokenizer from SillyTavern's settings, as SillyTavern does."""

from collections.abc import Iterable
from typing import NamedTuple

from studio.formats.io.json_text import object_at, text_at
from studio.lore.record import JsonObject


class NearestTokenizer(NamedTuple):
    name: str
    is_exact: bool


# Each rule is a tokenizer, and the parts of a model's name that choose it. The first that applies wins.
Rules = dict[str, str]

_O200K, _CL100K = "o200k_base", "cl100k_base"


def _own(names: str) -> Rules:
    return {name: name for name in names.split()}


_OPENAI: Rules = {
    _O200K: "o1-preview o1-mini o3 o4-mini gpt-5 gpt-6-astra gpt-4o gpt-4.1 gpt-4.5",
    _CL100K: "gpt-4 gpt-3.5-turbo",
    "claude": "claude",
    "llama3": "llama3 llama-3",
    **_own("llama mistral yi deepseek"),
    "gemma": "gemma gemini",
    **_own("jamba qwen2 command-r command-a nemo"),
}
_OPENROUTER: Rules = {_O200K: "gpt-4o", _CL100K: "gpt-4", **_own("claude jamba deepseek")}
_OPENROUTER_LISTED = {
    "Llama2": "llama",
    "Llama3": "llama3",
    "Mistral": "mistral",
    "Yi": "yi",
    "Gemini": "gemma",
    "Qwen": "qwen2",
    "Cohere": "command-r",
}
# What OpenRouter's list is likely to say. This is the studio's own guess.
_OPENROUTER_GUESSES: Rules = {
    "llama": "llama-2 llama2",
    "llama3": "llama-3 llama3",
    "mistral": "mistral mixtral",
    "yi": "01-ai/ /yi-",
    "gemma": "gemini gemma",
    "qwen2": "qwen",
    "command-r": "cohere/",
}
_OPENROUTER_UNLISTED_MAKERS = ("openai/", "anthropic/", "ai21/", "x-ai/", "OR_Website")
# For each source, its rules and what counts where none applies.
_SOURCES: dict[str, tuple[Rules, str]] = {
    **dict.fromkeys(("openai", "custom", "azure_openai"), (_OPENAI, _CL100K)),
    **dict.fromkeys(("makersuite", "vertexai"), ({}, "gemma")),
    "claude": ({}, "claude"),
    "deepseek": ({}, "deepseek"),
    "mistralai": ({"nemo": "nemo pixtral"}, "mistral"),
    "ai21": ({}, "jamba"),
    "cohere": (_own("command-a"), "command-r"),
}
_LLAMA3: Rules = {"llama3": "llama3 llama-3"}
# These sources' rules were found by trying names, so a name that none matches is not certain.
_TRIED_SOURCES: dict[str, Rules] = {
    "groq": {"qwen2": "qwen", **_LLAMA3, "mistral": "mistral mixtral", "gemma": "gemma"},
    "perplexity": {"deepseek": "sonar-reasoning", **_LLAMA3, "llama": "llama", "mistral": "mistral mixtral"},
    "chutes": {
        _O200K: "gpt-oss",
        "deepseek": "deepseek",
        "qwen2": "qwen",
        "llama3": "llama",
        **_own("gemma nemo mistral"),
    },
    "electronhub": {
        _O200K: "gpt-4o gpt-5",
        **_own("claude jamba"),
        "deepseek": "deepseek sonar-reasoning",
        "qwen2": "qwen",
        **_LLAMA3,
        **_own("gemma llama nemo mistral yi"),
    },
    "workers_ai": {"deepseek": "deepseek", "qwen2": "qwen", **_LLAMA3, **_own("llama gemma mistral")},
}
_IGNORING_CASE = ("chutes", "workers_ai")
_FRESH_MODELS = {
    "openai": "gpt-4-turbo",
    "claude": "claude-sonnet-5",
    "openrouter": "OR_Website",
    "ai21": "jamba-large",
    "mistralai": "mistral-large-latest",
    "chutes": "deepseek-ai/DeepSeek-V3-0324",
    "electronhub": "gpt-4o-mini",
    "makersuite": "gemini-3.7-flash",
    "vertexai": "gemini-3.7-flash",
    "cohere": "command-r-plus",
    "groq": "llama-3.3-70b-versatile",
    "perplexity": "sonar-pro",
    "workers_ai": "@cf/meta/llama-3.3-70b-instruct-fp8-fast",
}

# The numbers of the "Tokenizer" list, for text completion.
_NUMBERED = {
    "0": "estimate",
    "1": "gpt2",
    "2": _CL100K,
    "3": "llama",
    "4": "nerdstash",
    "5": "nerdstash_v2",
    "7": "mistral",
    "8": "yi",
    "11": "claude",
    "12": "llama3",
    "13": "gemma",
    "14": "jamba",
    "15": "qwen2",
    "16": "command-r",
    "17": "nemo",
    "18": "deepseek",
    "19": "command-a",
}
_BEST_MATCH = "99"
_TEXT_MODELS: Rules = {
    **_LLAMA3,
    "mistral": "mistral mixtral",
    **_own("gemma nemo deepseek yi jamba command-r command-a qwen2"),
}
_NOVELAI_MODELS: Rules = {"nerdstash": "clio", "nerdstash_v2": "kayra"}
_COUNTING_BACKENDS = ("koboldcpp", "llamacpp", "tabby", "vllm", "aphrodite", "ooba")


def fresh_model(source: str) -> str:
    """Returns the model that a fresh install has for a source of chat completion, where that is known."""
    return _FRESH_MODELS.get(source, "")


def for_chat_completion(source: str, model: str, models: Iterable[JsonObject]) -> NearestTokenizer:
    """`models` is OpenRouter's list of models, which the settings do not hold."""
    if source == "openrouter":
        return _for_openrouter(model, list(models))
    if source in _TRIED_SOURCES:
        name = _by_name(_TRIED_SOURCES[source], model.lower() if source in _IGNORING_CASE else model)
        return NearestTokenizer(name or _CL100K, bool(name))
    rules, otherwise = _SOURCES.get(source, ({}, _CL100K))
    if rules is _OPENAI and model == "o1":
        return NearestTokenizer(_O200K, True)
    return NearestTokenizer(_by_name(rules, model) or otherwise, True)


def for_text_completion(settings: JsonObject, model: str) -> NearestTokenizer:
    number = str(object_at(settings, "power_user").get("tokenizer", _BEST_MATCH)).removesuffix(".0")
    if number in _NUMBERED:
        return NearestTokenizer(_NUMBERED[number], True)
    if settings.get("main_api") == "novel":
        model = text_at(object_at(settings, "nai_settings"), "model_novel")
        return NearestTokenizer(_by_name(_NOVELAI_MODELS, model) or "llama3", False)
    backend = text_at(object_at(settings, "textgenerationwebui_settings"), "type")
    is_exact = (
        number == _BEST_MATCH
        and settings.get("main_api") == "textgenerationwebui"
        and backend not in _COUNTING_BACKENDS
    )
    return NearestTokenizer(_by_name(_TEXT_MODELS, model.lower()) or "llama", is_exact)


def _for_openrouter(model: str, models: list[JsonObject]) -> NearestTokenizer:
    by_name = _by_name(_OPENROUTER, model) or _CL100K
    if models:
        listed = next((each for each in models if each.get("id") == model), {})
        family = text_at(object_at(listed, "architecture"), "tokenizer")
        return NearestTokenizer(_OPENROUTER_LISTED.get(family, by_name), True)
    if model.startswith(_OPENROUTER_UNLISTED_MAKERS):
        return NearestTokenizer(by_name, True)
    guess = _by_name(_OPENROUTER_GUESSES, model.lower())
    return NearestTokenizer(guess or by_name, not guess and by_name != _CL100K)


def _by_name(rules: Rules, model: str) -> str:
    return next((name for name, parts in rules.items() if any(part in model for part in parts.split())), "")
