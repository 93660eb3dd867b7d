"""Sends requests to one server, and explains each kind of refusal."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.cookiejar import CookieJar
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from studio.common.addresses import is_web_address
from studio.common.errors import StudioError
from studio.common.http import client_options, read_body
from studio.common.progress import Cancelled, Progress
from studio.formats.io.files import MAX_BYTES
from studio.formats.io.json_text import dump_json, objects_in, text_at
from studio.services.secrets import check_may_send

if TYPE_CHECKING:
    import httpx

CONNECT_SECONDS = 6.0
SILENCE_SECONDS = 90.0  # it reads every card, or every chat, before it lists them
_TOKEN_ROUTE, _SIGN_IN_ROUTE = "/csrf-token", "/api/users/login"
_USE_THE_FOLDER = "Link its data folder instead."


class PasswordRefused(StudioError):
    pass


@dataclass(frozen=True)
class Account:
    """One of the users of a server with `enableUserAccounts`."""

    handle: str
    name: str
    has_password: bool


@dataclass(frozen=True)
class SignIn:
    handle: str
    password: str = field(default="", repr=False)


class SignInNeeded(PasswordRefused):
    def __init__(self, message: str, accounts: Sequence[Account]) -> None:
        super().__init__(message)
        self.accounts = accounts  # empty where the server hides them


class _Forbidden(StudioError):
    pass


class _SignedOut(_Forbidden):
    pass


def clean_address(typed: str) -> str:
    """Messages never repeat what was typed, which may hold a password."""
    typed = typed.strip()
    if "@" in typed:
        raise StudioError("Leave the user name and password out of the address; they have their own boxes.")
    if not is_web_address(address := typed if "://" in typed else f"http://{typed}"):
        raise StudioError("This is not an address. One looks like http://127.0.0.1:8000.")
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


class Connection:
    """A connection follows no redirect and uses no proxy, so the password goes to this address alone."""

    def __init__(
        self, address: str, user: str = "", password: str = "", sign_in: SignIn | None = None
    ) -> None:
        if user or (sign_in and sign_in.password):
            check_may_send(address, "password")
        self._address, self._sign_in = address, sign_in
        self._auth = (user, password) if user else None
        self._cookies = CookieJar()
        self._token: str | None = None

    def get(self, route: str, progress: Progress) -> bytes | None:
        """Returns the answer, or None if the server has no such thing."""
        return self._in_session("GET", route, None, progress)

    def post(self, route: str, body: bytes, progress: Progress) -> bytes:
        if (answer := self.find(route, body, progress)) is None:
            raise self._error(
                f"this SillyTavern does not have {route}, and may be too old. {_USE_THE_FOLDER}"
            )
        return answer

    def find(self, route: str, body: bytes, progress: Progress) -> bytes | None:
        """Posts, and returns None where the server has no such thing."""
        return self._in_session("POST", route, body, progress)

    def parse(self, answer: bytes | None) -> Any:
        try:
            return json.loads(answer or b"")
        except (ValueError, RecursionError):
            raise self.not_sillytavern() from None

    def not_sillytavern(self) -> StudioError:
        return self._error("something answers there, but it is not SillyTavern. Check the address and port.")

    def _in_session(self, method: str, route: str, body: bytes | None, progress: Progress) -> bytes | None:
        try:
            if self._token is not None:
                with suppress(_Forbidden):  # a restart may have ended the session
                    return self._request(method, route, body, progress)
            self._start_session(progress)
            return self._request(method, route, body, progress)
        except _SignedOut as error:
            accounts = self._accounts(progress)
            self._token = None
            raise SignInNeeded(str(error), accounts) from None

    def _start_session(self, progress: Progress) -> None:
        self._token = None
        answer = self.parse(self._request("GET", _TOKEN_ROUTE, None, progress))
        token = answer.get("token") if isinstance(answer, dict) else None
        if not (isinstance(token, str) and token.isascii() and token.isprintable()):
            raise self.not_sillytavern()
        self._token = token
        if (sign_in := self._sign_in) is None:
            return
        # The server allows only a few failed attempts, so none is spent on a password that is not known.
        if not sign_in.password and any(
            each.has_password for each in self._accounts(progress) if each.handle == sign_in.handle
        ):
            raise _SignedOut(f"Type the password of the account “{sign_in.handle}”.")
        asked = dump_json({"handle": sign_in.handle, "password": sign_in.password}, indent=None)
        if self._request("POST", _SIGN_IN_ROUTE, asked, progress) is None:
            raise self._error(f"this SillyTavern has no user accounts. {_USE_THE_FOLDER}")

    def _accounts(self, progress: Progress) -> list[Account]:
        try:
            rows = objects_in(self.parse(self._request("POST", "/api/users/list", b"{}", progress)))
        except Cancelled:
            raise
        except StudioError:  # with `enableDiscreetLogin` there is no list
            return []
        return [
            Account(handle, text_at(each, "name") or handle, bool(each.get("password")))
            for each in rows
            if (handle := text_at(each, "handle"))
        ]

    def _request(self, method: str, route: str, body: bytes | None, progress: Progress) -> bytes | None:
        progress.check()
        headers = {"Content-Type": "application/json", "X-CSRF-Token": self._token or ""} if body else {}
        with (
            self._client() as client,
            client.stream(method, self._address + route, content=body, headers=headers) as response,
        ):
            answer = read_body(response, MAX_BYTES, progress, shown=False)
        if answer is None:
            limit = f"{MAX_BYTES // 1_000_000} MB"
            raise self._error(f"its answer is larger than the limit of {limit}. {_USE_THE_FOLDER}")
        if response.status_code == 404:
            return None
        if not response.is_success:
            raise self._refusal(response, route, answer[:4000].lower())
        return answer

    @contextmanager
    def _client(self) -> Iterator["httpx.Client"]:
        import httpx

        options = client_options(CONNECT_SECONDS, SILENCE_SECONDS)
        try:
            with httpx.Client(auth=self._auth, cookies=self._cookies, trust_env=False, **options) as client:
                yield client
        except httpx.TimeoutException:
            raise self._error("no answer came in time. Check that SillyTavern is running there.") from None
        except httpx.ConnectError as error:
            if "ssl" in str(error).lower() or "certificate" in str(error).lower():
                raise self._error(
                    "no secure connection could be made. Its certificate is not trusted on this machine, or "
                    "the address should begin with http://."
                ) from None
            raise self._error("nothing answers there. Start SillyTavern, or check the address.") from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError):
            raise self._error("the connection was lost. Check the address, and try again.") from None

    def _refusal(self, response: "httpx.Response", route: str, page: bytes) -> StudioError:
        status = response.status_code
        if status == 401:
            cause = (
                "the server refused the user name or password"
                if self._auth
                else "the server asks for a user name and password"
            )
            return PasswordRefused(f"{self._address}: {cause} (basicAuthUser in its config.yaml).")
        if response.is_redirect:
            target = response.headers.get("location", "").partition("?")[0].removesuffix(route)[:200]
            return self._error(
                f"the server redirects to {target}, and the studio follows no redirect. If SillyTavern is "
                "there, give that address."
            )
        if status == 403 and route == _SIGN_IN_ROUTE:
            return _SignedOut(f"{self._address}: the server refused this account or its password.")
        # On an install's first start, that page is empty.
        if status == 403 and (b"whitelist" in page or not (page or self._token)):
            return self._error(
                "SillyTavern’s whitelist blocks this computer. Add its IP address under “whitelist” "
                "(or the host’s name under “hostWhitelist”) in config.yaml, and restart SillyTavern."
            )
        if status == 403 and self._token and page.strip() == b"forbidden":
            return _SignedOut(f"{self._address}: this SillyTavern has user accounts enabled. Sign in to one.")
        if status == 403:
            return _Forbidden(f"{self._address}: the server forbids access (403). {_USE_THE_FOLDER}")
        if status == 429:
            return self._error("the server has had too many attempts. Wait a minute, and try again.")
        if route == _TOKEN_ROUTE and status < 500:
            return self.not_sillytavern()
        return self._error(f"the server failed with error {status}. SillyTavern’s console may say why.")

    def _error(self, cause: str) -> StudioError:
        return StudioError(f"{self._address}: {cause}")
