"""The Workbench. Each topic's methods are in a module of their own, and only wire and delegate."""

from __future__ import annotations

from workbench.app.agent import AgentApi
from workbench.app.calls import CallsApi
from workbench.app.dashboard import DashboardApi
from workbench.app.demo import DemoApi
from workbench.app.evals import EvalsApi
from workbench.app.exchange import ExchangeApi
from workbench.app.findings import FindingsApi
from workbench.app.health import HealthApi
from workbench.app.reports import ReportsApi
from workbench.app.skills import SkillsApi
from workbench.app.traces import TracesApi


class Workbench(
    ReportsApi,
    HealthApi,
    AgentApi,
    EvalsApi,
    DemoApi,
    SkillsApi,
    CallsApi,
    TracesApi,
    ExchangeApi,
    DashboardApi,
    FindingsApi,
):
    """A workspace, its store, and connections to its MCP servers. Use it as a context manager, or ``close()`` it.

    ``home`` holds mcp.json, workbench.toml, skills/ and probes.yaml, all optional, and the store. The default is
    WORKBENCH_HOME, else the nearest workspace upward, else here. ``servers`` is another config file, or the same
    as a dict. Servers start on first use.
    """
