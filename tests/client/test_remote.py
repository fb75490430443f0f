"""Headers, tokens, OAuth, and addresses that are not what they should be."""

import http.server
import stat
import threading
import time
import webbrowser

import httpx2
import pytest

from tests.support.servers.launch import HttpServer


@pytest.fixture(scope="module")
def protected():
    with HttpServer("--oauth") as server:
        yield server


@pytest.fixture
def browser(monkeypatch):
    """Stands in for the person: follows the link, after ``delay`` seconds."""

    class Browser:
        visits = 0
        delay = 0

        def open(self, url):
            self.visits += 1
            time.sleep(self.delay)
            httpx2.get(url, follow_redirects=True, timeout=60)

    person = Browser()
    monkeypatch.setattr(webbrowser, "get", lambda: person)
    monkeypatch.setattr(webbrowser, "open", person.open)
    return person


def ask(server, path):
    return httpx2.get(f"http://127.0.0.1:{server.port}/{path}", timeout=60).json()


def test_headers_and_bearer_tokens(connect, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "s3cret-token")
    headers = {"Authorization": "Bearer ${SHOP_TOKEN}", "X-Team": "risk"}
    with HttpServer("--token", "s3cret-token") as server:
        pooled = connect(
            {
                "http": {"url": server.url, "headers": headers},
                "sse": {"url": server.sse_url, "bearerToken": "${SHOP_TOKEN}"},
                "wrong": {"url": server.url, "bearerToken": "stale-token"},
                "wrong-sse": {"url": server.sse_url, "bearerToken": "stale-token"},
                "none": {"url": server.url},
            }
        )
        assert pooled.call("http.inspect").value["headers"]["x-team"] == "risk"
        assert pooled.call("sse.echo", {"text": "hi"}).text == "hi"
        assert [pooled.failure(f"{name}.echo").kind for name in ("wrong", "wrong-sse", "none")] == ["auth"] * 3
        assert "HTTP 401 Unauthorized" in pooled.state("wrong").error
        assert "needs authorisation" in pooled.state("none").error


def test_oauth_signs_in_once_and_refreshes(connect, protected, browser, tmp_path):
    first = connect({"s": {"url": protected.url}})
    assert first.call("s.echo", {"text": "hi"}).text == "hi"
    first.close()
    kept = [tmp_path / ".workbench" / "oauth", *(tmp_path / ".workbench" / "oauth").iterdir()]
    assert [stat.S_IMODE(path.stat().st_mode) for path in kept] == [0o700, 0o600]

    later = connect({"s": {"url": protected.url}}, sign_in_timeout=0)
    ask(protected, "expire")
    assert later.call("s.echo", {"text": "again"}).text == "again"
    assert ask(protected, "grants")[-2:] == ["authorization_code", "refresh_token"]
    assert browser.visits == 1


def test_signing_in_is_outside_the_start_timeout(connect, protected, browser):
    ask(protected, "grants")
    browser.delay = 3.2
    assert connect({"s": {"url": protected.sse_url}}, start_timeout=3).state("s").state == "connected"


def test_a_job_signs_in_with_client_credentials(connect, protected, browser):
    oauth = {"grant": "client_credentials", "clientId": "nightly-job", "clientSecret": "job-secret-5f2c9"}
    wrong = oauth | {"clientSecret": "outdated"}
    pooled = connect({"s": {"url": protected.url, "oauth": oauth}, "wrong": {"url": protected.url, "oauth": wrong}})
    assert pooled.call("s.echo", {"text": "hi"}).text == "hi"
    assert pooled.failure("wrong.echo").kind == "auth"
    assert browser.visits == 0


def test_with_nobody_to_sign_in_it_says_so(connect, protected, browser):
    assert "Sign in once" in connect({"s": {"url": protected.url}}, sign_in_timeout=0).state("s").error
    assert browser.visits == 0


def test_a_url_without_a_type_may_be_sse(connect, http):
    # The escaped letter hides the usual /sse ending.
    state = connect({"s": {"url": http.sse_url.replace("/sse", "/ss%65")}}).state("s")
    assert (state.state, state.transport) == ("connected", "sse")


@pytest.mark.parametrize(
    ("status", "kind", "words"),
    [
        (404, "protocol", "HTTP 404 Not Found. Check its URL."),
        (503, "unavailable", "HTTP 503"),
        (200, "protocol", "text/html"),
    ],
)
def test_a_web_page_is_no_server(connect, status, kind, words):
    class Page(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response_only(status)
            self.send_header("Content-Type", "text/html")
            self.end_headers()

        do_POST = do_GET

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Page) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        try:
            failure = connect({"s": {"url": f"http://127.0.0.1:{site.server_port}/mcp"}}).failure("s.echo")
        finally:
            site.shutdown()
    assert (failure.kind, failure.sent) == (kind, False)
    assert words in str(failure)
