import json
import tomllib

import pytest

from tests.support.servers.launch import plain
from workbench import Workbench
from workbench.app.starter.effects import drafted_effect
from workbench.core.catalog import Tool


def test_a_starter_workspace_has_the_notebooks_and_a_second_run_changes_nothing(cli, tmp_path):
    said = cli("init", tmp_path)
    assert said.exit_code == 0 and "workbench import" in said.stdout.partition("Next")[2]
    assert (tmp_path / "notebooks/reports/weekly_audit.ipynb").exists()
    (tmp_path / "notebooks/01_first_trace.ipynb").write_text("mine")
    assert json.loads(cli("init", "--home", tmp_path, "--json").stdout)["written"] == []
    assert (tmp_path / "notebooks/01_first_trace.ipynb").read_text() == "mine"


def test_a_hosts_servers_are_adopted_with_drafts_that_wait_for_review(cli, tmp_path):
    project, home = tmp_path / "project", tmp_path / "home"
    (project / ".vscode").mkdir(parents=True)
    (project / "tools.json").write_text(json.dumps([{"name": "listOrders"}, {"name": "查询天气"}]))
    servers = {
        "shop": plain("--catalog", "${workspaceFolder}/tools.json"),
        "workbench": {"command": "workbench", "args": ["proxy"]},
    }
    host = project / ".vscode/mcp.json"
    host.write_text(original := "// mine\n" + json.dumps({"servers": servers}))

    for _ in range(2):
        said = json.loads(cli("init", home, "--from", host, "--json").stdout)
    assert said["adopted"] == ["shop"] and host.read_text() == original
    assert said["entry"]["servers"]["workbench"]["args"][-3:] == ["proxy", "--home", str(home)]
    assert (home / "mcp.json").stat().st_mode & 0o077 == 0
    with Workbench(home) as wb:
        assert wb.call("inspect").result["cwd"] == str(project)
        assert wb.tools["shop.listOrders"].effect == "write"

    settings = (home / "workbench.toml").read_text("utf-8")
    reviewed = tomllib.loads(settings.replace("# [tools.", "[tools.").replace("# effect", "effect"))
    assert reviewed["tools"]["shop.listOrders"] == reviewed["tools"]["shop.查询天气"] == {"effect": "read"}


def test_the_servers_of_this_project_are_taken_and_those_of_others_named(cli, tmp_path, monkeypatch):
    (inside := tmp_path / "shop/src").mkdir(parents=True)
    monkeypatch.chdir(inside)
    projects = {str(tmp_path / name): {"mcpServers": {f"{name}-db": plain()}} for name in ("shop", "blog")}
    (tmp_path / ".claude.json").write_text(json.dumps({"mcpServers": {"mine": plain()}, "projects": projects}))
    said = json.loads(cli("init", tmp_path / "home", "--from", tmp_path / ".claude.json", "--json").stdout)
    assert said["adopted"] == ["mine", "shop-db"]
    assert said["problems"][0].startswith("blog-db: left out") and str(tmp_path / "blog") in said["problems"][0]
    assert json.loads((tmp_path / "home/mcp.json").read_text())["mcpServers"]["shop-db"]["cwd"] == str(inside.parent)


@pytest.mark.parametrize(
    ("name", "description", "effect"),
    [
        ("get_or_create_user", "", "write"),
        ("find_and_delete", "", "destructive"),
        ("weather", "Gets the forecast, then may send it.", "read"),
        ("frobnicate", "", "write"),
    ],
)
def test_a_draft_takes_the_gravest_reading(name, description, effect):
    assert drafted_effect(Tool("s", name, description)) == effect


def test_a_bad_host_file_writes_nothing(cli, tmp_path):
    (tmp_path / "host.json").write_text("{}")
    outcome = cli("init", tmp_path / "home", "--from", tmp_path / "host.json")
    assert outcome.exit_code == 2 and "no server" in outcome.stderr and not (tmp_path / "home").exists()
