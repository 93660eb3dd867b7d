import httpx
import pytest
from huggingface_hub import constants

from studio.common.addresses import is_private, is_within, may_carry_secret
from studio.common.errors import StudioError
from studio.common.progress import Progress
from studio.services.models.chat_model import KEY_VARIABLE, ChatModel, ModelSettings
from studio.services.models.endpoint import Endpoint
from studio.services.sillytavern.server import ServerInstall
from studio.tokens.download import OFFLINE_VARIABLE, DownloadError, download, download_from_hub
from tests.support.scripted_endpoint import scripted_endpoint, use_keyring_in_memory

PRIVATE = (
    "localhost 127.0.0.2 0.0.0.0 [::1] 10.1.2.3 172.31.0.1 192.168.1.9 169.254.1.1 100.64.0.1 [fd7a::1] "
    "[fe80::1] [::ffff:192.168.1.9] nas NAS.local box.lan host.docker.internal pc.home.arpa"
)
PUBLIC = (
    "models.example 203.0.113.5 172.32.0.1 100.128.0.1 [2001:db8::1] [::ffff:203.0.113.5] 3405803781 "
    "0xcb007105 010.0.0.1 localhost.example 10.0.0.1.example nas.local.example localhost@models.example "
    "models。example ai."
)


@pytest.fixture
def in_process(monkeypatch):
    """Answers every request in this process, so that no connection is opened."""
    seen = []

    def answer(_, request):
        seen.append((request.url.host, request.headers.get("authorization")))
        if request.url.host == "moved.example":
            return httpx.Response(302, headers={"Location": "https://files.example/x"})
        return httpx.Response(200, json={})

    async def answer_later(_, request):
        return answer(_, request)

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", answer)
    monkeypatch.setattr(httpx.AsyncHTTPTransport, "handle_async_request", answer_later)
    monkeypatch.delenv(OFFLINE_VARIABLE, raising=False)
    return seen


def test_which_addresses_are_private():
    assert [host for host in PRIVATE.split() if not may_carry_secret(f"http://{host}:5/v1")] == []
    assert [host for host in PUBLIC.split() if may_carry_secret(f"http://{host}:5/v1")] == []
    assert may_carry_secret("https://models.example") and not is_private("https://models.example")


def test_an_address_covers_only_the_paths_below_it():
    given = ("https://A.example:443/", "https://a.example/x/v1/")
    other = ("", "https://", "a.example", "https://a.example:8", "https://a.example/x/v", "https://a.exam")
    assert [each for each in (*given, *other) if is_within("https://a.example/x/v1", each)] == [*given]


def test_no_key_or_password_goes_over_plain_http_to_the_internet(in_process):
    with pytest.raises(StudioError, match="key is not sent"):
        Endpoint("http://models.example/v1", "sk-made-up").get("models")
    with pytest.raises(StudioError, match="password is not sent"):
        ServerInstall("http://tavern.example", "sam", "hunter2").settings()
    with pytest.raises(DownloadError, match="is not sent"):
        download("http://sam:hunter2@hub.example/x", Progress())
    assert in_process == []
    Endpoint("http://models.example/v1").get("models")
    Endpoint("https://models.example/v1", "sk-made-up").get("models")
    assert [key for _, key in in_process] == [None, "Bearer sk-made-up"]


def test_the_hubs_token_stays_off_plain_http_and_follows_no_redirect(in_process, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    for hub in ("http://hub.example", "https://moved.example"):
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", hub + "/{repo_id}/{filename}")
        download_from_hub("made/up", "tokenizer.json", Progress())
    assert in_process == [
        ("hub.example", None),
        ("moved.example", "Bearer hf_made_up"),
        ("files.example", None),
    ]


def test_the_variables_key_goes_to_its_own_address_and_past_no_proxy(monkeypatch):
    use_keyring_in_memory(monkeypatch)
    listed = (200, {"data": [{"id": "m"}]}, {})
    with scripted_endpoint(listed, listed) as own, scripted_endpoint((401, {}, {})) as other:
        monkeypatch.setenv(KEY_VARIABLE, "sk-made-up")
        monkeypatch.setenv(f"{KEY_VARIABLE}_ADDRESS", own.address)
        monkeypatch.setenv("http_proxy", other.address)
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.delenv(OFFLINE_VARIABLE, raising=False)
        ChatModel(ModelSettings(own.address)).models()
        download(own.address, Progress(), {"Authorization": "Bearer sk-made-up"})
        with pytest.raises(StudioError, match=f"only for the address in {KEY_VARIABLE}_ADDRESS"):
            ChatModel(ModelSettings(other.address)).models()
    assert [key for _, key, _ in (*own.requests, *other.requests)] == [*["Bearer sk-made-up"] * 2, None]
