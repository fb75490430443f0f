import pytest

from tests.support.servers.launch import HttpServer, general
from tests.support.servers.pooled import Pooled

WAYS = ["stdio", "stdio-legacy", "http", "http-legacy", "sse"]


@pytest.fixture
def connect(tmp_path):
    """Opens pools in one workspace, and closes them after the test."""
    opened = []

    def open_pool(servers, **connections):
        opened.append(Pooled(tmp_path, servers, **connections))
        return opened[-1]

    yield open_pool
    for pooled in opened:
        pooled.close()


@pytest.fixture(scope="module")
def http():
    with HttpServer() as server:
        yield server


@pytest.fixture(scope="module")
def every(http, tmp_path_factory):
    """The general server on each transport and protocol generation."""
    legacy = {"protocol": "legacy"}
    entries = [general(), general() | legacy, {"url": http.url}, {"url": http.url, **legacy}, {"url": http.sse_url}]
    pooled = Pooled(tmp_path_factory.mktemp("home"), dict(zip(WAYS, entries, strict=True)))
    yield pooled
    pooled.close()


@pytest.fixture(params=WAYS)
def way(request):
    return request.param
