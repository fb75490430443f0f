import pytest


@pytest.fixture
def wb(bench, server):
    """A workbench with no MCP server, whose models are the loopback ones and are not retried."""
    once = '[models."anthropic:test"]\nretries = 0\n[models."openai:test"]\nretries = 0\n'
    return bench({}, server.toml + once + "[evals]\nbatch_poll_seconds = 0.01\n[prices.test]\ninput = 3\noutput = 15\n")
