"""Servers that others wrote."""

import subprocess

from tests.support.servers.launch import npm_server


def test_time(connect):
    pooled = connect({"time": {"command": "mcp-server-time"}})
    arguments = {"source_timezone": "UTC", "time": "09:00", "target_timezone": "Asia/Shanghai"}
    assert "T17:00:00+08:00" in pooled.call("time.convert_time", arguments).value["target"]["datetime"]
    assert pooled.call("time.get_current_time", {"timezone": "Nowhere"}).is_error


def test_git(connect, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / "notes.txt").touch()
    pooled = connect({"git": {"command": "mcp-server-git", "args": ["--repository", "${workspaceFolder}"]}})
    assert "notes.txt" in pooled.call("git.git_status", {"repo_path": str(tmp_path)}).text


def test_everything(connect):
    pooled = connect({"all": npm_server("everything")})
    assert pooled.call("all.echo", {"message": "你好"}).text == "Echo: 你好"
    assert pooled.call("all.get-tiny-image").attachments[0]["mimeType"] == "image/png"
    assert "temperature" in pooled.call("all.get-structured-content", {"location": "Chicago"}).value
    reports = []
    arguments = {"duration": 0.3, "steps": 3}
    pooled.call("all.trigger-long-running-operation", arguments, on_progress=lambda *report: reports.append(report[:2]))
    assert reports[:2] == [(1, 3), (2, 3)]
    for uri in (pooled.pool.resources()[0]["uri"], "demo://resource/dynamic/text/1"):
        assert pooled.read(pooled.pool.server_for(uri), uri).text
    assert "Shanghai" in pooled.prompt("all", "args-prompt", {"city": "Shanghai"}).text


def test_filesystem(connect, tmp_path):
    pooled = connect({"files": npm_server("filesystem", tmp_path)})
    path = str(tmp_path / "笔记.txt")
    pooled.call("files.write_file", {"path": path, "content": "第一行"})
    assert pooled.call("files.read_text_file", {"path": path}).text == "第一行"
    effects = {tool.bare_name: tool.effect for tool in pooled.pool.tools()}
    assert (effects["read_text_file"], effects["write_file"]) == ("read", "destructive")


def test_memory(connect, tmp_path):
    pooled = connect({"memory": npm_server("memory") | {"env": {"MEMORY_FILE_PATH": str(tmp_path / "graph.jsonl")}}})
    entity = {"name": "u-1042", "entityType": "user", "observations": ["likes tea"]}
    pooled.call("memory.create_entities", {"entities": [entity]})
    assert pooled.call("memory.read_graph").value["entities"] == [entity]
