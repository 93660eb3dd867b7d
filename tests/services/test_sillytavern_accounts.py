import pytest

from studio.common.errors import StudioError
from studio.services.sillytavern.http import Account, SignIn, SignInNeeded
from studio.services.sillytavern.link import InstallLink, remember_link, remembered_link
from studio.services.sillytavern.server import ServerInstall
from tests.support.tavern import MemoryKeyring, Server, Tavern, using_keyring

KAY = SignIn("kay", "pä ss")


@pytest.fixture
def server(tmp_path):
    with Server(Tavern(tmp_path)) as made:
        made.users = {"default-user": "", "kay": KAY.password}
        yield made


@pytest.mark.parametrize(
    ("sign_in", "words", "attempts"),
    [
        (None, "user accounts", 0),
        (SignIn("kay"), "Type the password", 0),
        (SignIn("kay", "no"), "refused", 1),
    ],
)
def test_a_refusal_offers_the_accounts_and_wastes_no_attempt(server, sign_in, words, attempts):
    with pytest.raises(SignInNeeded, match=words) as refusal:
        ServerInstall(server.address, sign_in=sign_in).listing()
    assert refusal.value.accounts == [
        Account("default-user", "Default-User", False),
        Account("kay", "Kay", True),
    ]
    assert server.requests.count("/api/users/login") == attempts


def test_an_account_signs_in_once_and_again_after_a_restart(server):
    install = ServerInstall(server.address, sign_in=KAY)
    assert install.read_card("ada.png") and len(install.listing().chats) == 3
    server.token = "t1"
    server.signed_in.clear()
    assert install.read_card("ada.png")
    assert server.requests.count("/api/users/login") == 2 and list(server.signed_in.values()) == ["kay"]


def test_the_files_of_two_accounts_are_never_taken_for_each_other(server):
    plain, default, kays = (
        ServerInstall(server.address, sign_in=each).address_of("")
        for each in (None, SignIn("default-user"), KAY)
    )
    assert plain == default and not kays.startswith(default)


def test_the_password_is_not_sent_in_the_clear_beyond_the_private_network():
    with pytest.raises(StudioError, match="not sent"):  # making it contacts nothing
        ServerInstall("http://tavern.invalid.example", sign_in=KAY)
    assert KAY.password not in repr(KAY)


def test_another_account_forgets_only_the_earlier_ones_password(server):
    with using_keyring(MemoryKeyring()) as keyring:
        remember_link(link := InstallLink(server.address, "sam", "kay"))
        link.secret.store("basic")
        link.account_secret.store("own")
        remember_link(other := InstallLink(server.address, "sam", "default-user"))
        assert (remembered_link(), list(keyring.held.values())) == (other, ["basic"])
