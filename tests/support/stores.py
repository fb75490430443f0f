"""Fixtures that put a test's workspaces on PostgreSQL.

A file with ``pytestmark = BOTH`` runs on both stores. ``pytest --store=postgres`` puts every workspace of the
test process there, which finds statements that it cannot run. Tests that look at the file or start processes fail so.
"""

import os

import pytest

from tests.support.postgres import KEY, Postgres, programs
from workbench.config.store import Database

BOTH = pytest.mark.usefixtures("store_kind")
#: For a test in such a file that is about the SQLite file itself.
FILE_ONLY = pytest.mark.parametrize("store_kind", ["sqlite"], indirect=True)


@pytest.fixture(scope="session")
def postgres():
    if not programs():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL's server is not installed.")
    with Postgres("fsync=off", "autovacuum=off") as server:
        yield server


@pytest.fixture
def team(postgres, monkeypatch):
    """The name of a new database, which every workspace of the test uses."""
    name = postgres.database()
    monkeypatch.setenv("WORKBENCH_STORE", postgres.url(name))
    monkeypatch.setenv("WORKBENCH_KEY", KEY)
    yield name
    postgres.run(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def store_kind(request, monkeypatch):
    """On PostgreSQL, the test's first workspace and every process that it starts use ``team``."""
    if request.param == "postgres":
        _give_each_workspace_a_database(monkeypatch, *map(request.getfixturevalue, ("postgres", "team")))
    return request.param


@pytest.fixture(scope="session", autouse=True)
def _store_option(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.config.option.store == "postgres":
            patch.setenv("WORKBENCH_KEY", KEY)
            _give_each_workspace_a_database(patch, request.getfixturevalue("postgres"))
        yield


def share(home, server):
    """Make a workspace's settings name a new database."""
    (home / "workbench.toml").write_text(f'[store]\nurl = "{server.url(server.database())}"\n')


def _give_each_workspace_a_database(patch, server, *names):
    unused, databases = list(names), {}

    def shared_store(workspace, _):
        if workspace.home not in databases:
            databases[workspace.home] = Database.parse(server.url(unused.pop() if unused else server.database()), "")
        return databases[workspace.home]

    patch.setattr("workbench.app.services.shared_store", shared_store)
