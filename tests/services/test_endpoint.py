import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from studio.common.progress import Cancelled, Progress
from studio.services.models.endpoint import Endpoint, clean_address
from studio.services.models.endpoint_errors import EndpointError
from tests.support.scripted_endpoint import HANG, scripted_endpoint

KEY = "sk-not-a-real-key"


def post(server, progress=None, **options):
    return Endpoint(server.address, **{"key": KEY, "first_wait": 0, **options}).post(
        "x", {"a": "é"}, progress
    )


def test_passing_failures_are_retried():
    script = (
        (429, {}, {"Retry-After": "0"}),
        (503, b"", {"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}),
        (200, [1], {}),
    )
    with scripted_endpoint(*script) as server:
        assert post(server, first_wait=999) == [1]  # so it is the server's wait that counts
    assert server.requests == [("/v1/x", f"Bearer {KEY}", {"a": "é"})] * 3


@pytest.mark.parametrize(
    ("step", "tries", "words"),
    [
        ((401, {"error": {"message": f"Bad key {KEY}"}}, {}), 1, "refused the key"),
        ((400, {"error": {"message": f"Too long, {KEY}"}}, {}), 1, "Too long, [key]"),
        ((404, {"error": "model not found"}, {}), 1, "model not found"),
        ((429, {}, {"Retry-After": "3600"}), 1, "Try again in 3,600 seconds"),
        ((500, b"<html>oops", {}), 4, "failed (500)"),
        ((200, {"error": {"code": 429, "message": "Slow down"}}, {}), 4, "(429). It said: “Slow down”"),
        ((200, {"error": {"code": "server_error", "message": "Lost"}}, {}), 4, "“Lost”"),
        ((200, {"choices": [{"error": {"code": 502, "message": "Down"}}]}, {}), 4, "“Down”"),
        ((200, {"choices": [{"finish_reason": "error"}]}, {}), 4, "failed"),
        ((200, {"error": "Unexpected endpoint"}, {}), 1, "reported an error. It said: “Unexpected endpoint”"),
        (
            (403, {"error": {"metadata": {"reasons": ["violence"], "flagged_input": "x"}}}, {}),
            1,
            "content rules",
        ),
        ((403, {"error": f"Not in your region, {KEY[:10]}***ey"}, {}), 1, "“Not in your region, [key]”"),
        ((400, [{"error": {"message": "In a list"}}], {}), 1, "“In a list”"),
        (
            (400, {"error": {"message": "Provider", "metadata": {"raw": '{"error": "Why"}'}}}, {}),
            1,
            "Provider: Why",
        ),
        ((429, {"error": {"code": "insufficient_quota"}}, {}), 1, "no credit left"),
        ((307, b"", {"Location": "/elsewhere"}), 1, "has moved"),
        ((200, b"<html>", {}), 1, "did not answer in JSON"),
        ((200, b"{", {"Content-Length": 99}), 1, "stopped in the middle"),
    ],
)
def test_a_failure_names_its_cause_and_never_the_key(step, tries, words):
    with scripted_endpoint(*[step] * 9) as server, pytest.raises(EndpointError) as raised:
        post(server)
    assert words in str(raised.value)
    assert KEY not in f"{raised.value} {Endpoint(server.address, KEY)}"
    assert len(server.requests) == tries


def test_silence_times_out_and_a_stopped_server_is_named():
    with scripted_endpoint(HANG) as server, pytest.raises(EndpointError, match=r"within 0\.2 seconds"):
        post(server, answer_seconds=0.2)
    with pytest.raises(EndpointError, match="could not be reached"):
        post(server)


@pytest.mark.parametrize("step", [HANG, (429, {}, {"Retry-After": "59"})])
def test_cancelling_ends_a_request_or_a_wait(step):
    progress = Progress()
    with scripted_endpoint(step) as server, ThreadPoolExecutor() as pool:
        asking = pool.submit(post, server, progress)
        while not (server.requests or asking.done()):
            time.sleep(0.01)
        progress.cancelled.set()
        assert isinstance(asking.exception(30), Cancelled)
    assert len(server.requests) == 1


def test_a_mangled_key_is_not_sent():
    with scripted_endpoint() as server, pytest.raises(EndpointError, match="Paste it again"):
        post(server, key="sk-…")
    assert not server.requests


def test_addresses_as_people_paste_them():
    assert clean_address(" http://LOCALHOST:5/v1/embeddings/ ") == "http://localhost:5/v1"
    for typed in ("", "localhost:5", "http://", "http://localhost:x", f"http://me:{KEY}@localhost", KEY):
        with pytest.raises(EndpointError) as raised:
            clean_address(typed)
        assert KEY not in str(raised.value)
