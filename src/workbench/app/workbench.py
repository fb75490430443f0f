"""The public API. Each method says what it does and delegates."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self
from zoneinfo import ZoneInfo

from workbench.app import agent, backups, calls, evals, exchange, findings, health, reports, rollouts, skills, views
from workbench.app.calls import Status
from workbench.app.services import PathLike, Servers, Services, id_of, read_servers
from workbench.config.person import current_person
from workbench.config.settings import Settings
from workbench.config.workspace import Workspace
from workbench.core.catalog import Catalog
from workbench.core.clock import Moment
from workbench.core.conversation import Conversation
from workbench.core.finding import Verdict
from workbench.core.jsontext import Json
from workbench.core.trace import Step, Trace
from workbench.models import name_of
from workbench.store import chain
from workbench.store.conversations import Among, Conversations
from workbench.store.traces import Traces
from workbench.store.verdicts import Verdicts

if TYPE_CHECKING:
    import pandas as pd

    from workbench.agent.recheck import Recheck
    from workbench.agent.replay import Replay
    from workbench.agent.suggestions import Suggestions
    from workbench.app.due import Job
    from workbench.app.store_copy import StoreCopy
    from workbench.evals.catalog_files import CatalogSource
    from workbench.evals.comparison import Measure
    from workbench.evals.descriptions import Improvement
    from workbench.evals.evaluation import Evaluation
    from workbench.evals.functions import Function
    from workbench.evals.history import History
    from workbench.evals.leaderboard import Leaderboard
    from workbench.evals.scorers import Scorer
    from workbench.exchange.exporting import Exported
    from workbench.exchange.imported import Imported
    from workbench.exchange.outcome_tables import OutcomesAdded
    from workbench.exchange.receiver.receiver import Receiver
    from workbench.exchange.retention import Pruned
    from workbench.health.checkup import Checkup
    from workbench.health.drift import Check
    from workbench.health.overlap import Overlaps
    from workbench.models.base import Model
    from workbench.problems.judge import Judged
    from workbench.problems.listing import Problems
    from workbench.problems.problem import Problem
    from workbench.problems.registry import Check as ConversationCheck
    from workbench.problems.success_rate import SuccessRate
    from workbench.provenance import Provenance
    from workbench.reports.audit import Audit
    from workbench.reports.runner import Report
    from workbench.rollouts.steering.rollout import Rollout
    from workbench.store.backup import Backup
    from workbench.tables.read import Table
    from workbench.ui.dashboard.live_dashboard import Dashboard
    from workbench.ui.evals.draft_table import DraftTable
    from workbench.ui.evals.labeller import Labeller
    from workbench.ui.findings.finding_explorer import FindingExplorer
    from workbench.ui.problems.problem_explorer import ProblemExplorer
    from workbench.ui.problems.reviewer import Reviewer
    from workbench.ui.tools.explorer import ToolExplorer
    from workbench.ui.traces.run_panel import RunPanel
    from workbench.ui.traces.trace_table import StepsTable, TraceTable

#: Parts of ``Services`` that programs and notebooks written for 0.1 reach through the workbench.
_RELEASED_PARTS = ("workspace", "settings", "store", "loop", "pool", "gateway")


class Workbench:
    """A workspace, its store, and connections to its MCP servers. Use it as a context manager, or ``close()`` it.

    Servers start on first use, and reading the store starts none. What you can put right raises ``WorkbenchError``.

    Args:
        home: The folder with mcp.json, workbench.toml, skills/ and probes.yaml, all optional, and the store. The
            default is WORKBENCH_HOME, else the nearest workspace upward, else here.
        servers: Another config file, or the same as a dict.

    Example:
        >>> with Workbench("my-agents") as wb:
        ...     print(wb.conversations("7d"))
    """

    def __init__(self, home: PathLike | None = None, servers: Servers | None = None) -> None:
        workspace = Workspace.find(home)
        settings = Settings.load(workspace.settings_file)
        settings = settings.for_the_demo() if workspace.is_demo else settings
        self._services = Services(workspace, settings, read_servers(workspace, servers))

    @classmethod
    def demo(cls, home: PathLike | None = None, packs: Sequence[str] | None = None) -> Self:
        """A workbench on the bundled packs and their invented data, set up on first use.

        Args:
            home: Its folder. The default is WORKBENCH_DEMO_HOME, else ``~/workbench-demo``.
            packs: Some of feedback, brand, netops and documents. The default is all whose extras are installed.

        Example:
            >>> wb = Workbench.demo(packs=["feedback"])
        """
        from workbench.app.demo.setup import set_up

        folder, left_out = set_up(home, [packs] if isinstance(packs, str) else packs)
        workbench = cls(folder)
        for server in left_out:
            workbench._services.servers.pop(server, None)
        return workbench

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Workbench {self.home.name}: {', '.join(self._services.servers) or 'no servers'}>"

    # Hidden from type checkers too, so that new code cannot come to use these.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name in _RELEASED_PARTS:
                return getattr(self._services, name)
            # A property that raised AttributeError ends up here too, and should keep its own message.
            return object.__getattribute__(self, name)

    def close(self) -> None:
        """Stop the servers. What is in the store can still be read afterwards."""
        self._services.close()

    @property
    def closed(self) -> bool:
        """Whether ``close()`` has been called."""
        return self._services.closed

    @property
    def home(self) -> Path:
        """The workspace's folder."""
        return self._services.workspace.home

    @property
    def timezone(self) -> ZoneInfo:
        """The zone in which times are shown, and in which a time with none is read."""
        return self._services.settings.timezone

    # What was recorded. None of this starts a server.

    def trace(self, id: Trace | str | None = None) -> Trace:
        """One stored trace, with its steps.

        Args:
            id: Its id, or the start of it. The default is the latest.

        Example:
            >>> wb.trace().answer
        """
        return self._services.trace(id)

    def traces(self, since: Moment | None = None, until: Moment | None = None) -> pd.DataFrame:
        """A row a trace, oldest first.

        The columns are id, kind, request, status, answer, started_at, duration_ms, steps, origin, model, skill,
        catalog_hash, conversation, agent, version and user.

        Args:
            since: The start of the period: a datetime, an ISO date or time, or an age such as "7d".
            until: The end of the period, which is left out.

        Example:
            >>> wb.traces("7d").query("status == 'failed'")
        """
        return Traces(self._services.store).frame(*self._services.period(since, until))

    def steps(self, since: Moment | None = None, until: Moment | None = None) -> pd.DataFrame:
        """A row a step, oldest first.

        The columns are trace_id, step, kind, tool, arguments, result, ok, error_kind, started_at, duration_ms, origin,
        error, attempts and parent.

        Args:
            since: The start of the period: a datetime, an ISO date or time, or an age such as "7d".
            until: The end of the period, which is left out.

        Example:
            >>> wb.steps("7d").groupby("tool")["ok"].mean()
        """
        return Traces(self._services.store).steps_frame(*self._services.period(since, until))

    def conversations(
        self,
        since: Moment | None = None,
        until: Moment | None = None,
        *,
        agent: str | None = None,
        version: str | None = None,
    ) -> pd.DataFrame:
        """A row for each conversation that began in the period, oldest first.

        The columns are id, agent, version, user, started_at, turns, calls, failed_calls, outcome ("success", "failure"
        or "unknown"), metadata, environment, request (the user's first message), outcome_by, and disputed (whether
        people disagree on the outcome).

        Args:
            since: The start of the period: a datetime, an ISO date or time, or an age such as "7d".
            until: The end of the period, which is left out.
            agent: Only the conversations of this agent.
            version: Only those of this version.

        Example:
            >>> wb.conversations("7d").groupby("version")["outcome"].value_counts()
        """
        return Conversations(self._services.store).frame(Among(*self._services.period(since, until), agent, version))

    def conversation(self, id: Trace | Step | str | None = None) -> Conversation:
        """One whole conversation. In a notebook it shows as a dialogue, with each call in its place.

        Args:
            id: Its id or that of one of its traces, or the start of either. The default is the latest.

        Example:
            >>> wb.conversation().outcome
        """
        return Conversations(self._services.store).get(id_of(id) if id else None)

    def add_outcomes(self, table: Table, by: str | None = None) -> OutcomesAdded:
        """Say which conversations succeeded. The result counts the rows, and names any that matched no conversation.

        Args:
            table: A file, a DataFrame or a list of dicts, with the columns conversation, outcome and perhaps note. An
                outcome is 1 or 0, true or false, "success" or "failure", "pass" or "fail".
            by: Who says so: a person (the default is you), or "judge:NAME". A person outranks an imported record, and
                that outranks a judge.

        Example:
            >>> wb.add_outcomes("tickets.csv", by="support team")
        """
        from workbench.exchange.outcome_tables import add_table

        return add_table(self._services.store, table, by or current_person())

    def costs(
        self, since: Moment | None = None, until: Moment | None = None, *, by: str | Sequence[str] = "model"
    ) -> pd.DataFrame:
        """The tokens that models used, and what they cost: by ``[prices]``, else estimated from list prices.

        Args:
            since: The start of the period: a datetime, an ISO date or time, or an age such as "7d".
            until: Its end, which is left out.
            by: What each row is: one or more of "model", "agent" and "version".

        Returns:
            A row a model: model, tokens (all of them), cached_tokens, cost, estimated, turns, output_tokens,
            unpriced_tokens, and for an estimate prices_as_of.

        Example:
            >>> wb.costs("7d", by=["agent", "model"])
        """
        return reports.costs(self._services, since, until, by)

    def verify(self, since: Moment | None = None, until: Moment | None = None) -> chain.Verification:
        """Check the traces' hash chains. The result has ``ok``, ``problems`` and a ``digest``.

        Args:
            since: The start of the period: a datetime, an ISO date or time, or an age such as "7d".
            until: The end of the period, which is left out.

        Example:
            >>> wb.verify().ok
        """
        return chain.verify(self._services.store, *self._services.period(since, until))

    def backup(self, file: PathLike) -> Backup:
        """Write a consistent copy of the store, also while it is in use. Copying ``store.db`` does not give one.

        Args:
            file: The zip file to write. It also holds the redaction key and the runs that wait, so keep it private.

        Example:
            >>> wb.backup("~/backups/workbench.zip")
        """
        return backups.backup(self._services, file)

    @staticmethod
    def restore(file: PathLike, home: PathLike | None = None, *, replace: bool = False) -> Backup:
        """Make a backup the store of a workspace, which nothing may have open.

        Args:
            file: What ``backup`` wrote.
            home: The workspace, found as ``Workbench`` finds it.
            replace: Go on although its store has traces. That store is moved aside, not deleted.

        Example:
            >>> Workbench.restore("~/backups/workbench.zip", "recovered")
        """
        return backups.restore(file, home, replace=replace)

    @property
    def store_address(self) -> str:
        """Where the records are: a file, or a database's URL without its password. Asking opens the store."""
        return str(self._services.store.place)

    def copy_store(
        self, url: str | None = None, *, back: bool = False, replace: bool = False, progress: bool = True
    ) -> StoreCopy:
        """Copy the workspace's own store into an empty PostgreSQL database, or back. If it is cut short, run it again.

        Args:
            url: The database. By default, the one that ``WORKBENCH_STORE`` or ``[store] url`` names.
            back: Copy from the database into the workspace's file, which nothing may have open.
            replace: With ``back``, go on although that file has traces. It is moved aside, not deleted.
            progress: Show how many rows are copied.

        Example:
            ``wb.copy_store("postgresql://kim@db.example.com/agents")``
        """
        from workbench.app.store_copy import copy_store

        return copy_store(self._services, url, back=back, replace=replace, progress=progress)

    # Servers and single calls

    @property
    def tools(self) -> Catalog:
        """The tools of all servers, connecting first if need be."""
        return self._services.catalog()

    @property
    def servers(self) -> pd.DataFrame:
        """A row a server: name, state, error, transport, protocol, tools."""
        return calls.servers(self._services)

    @property
    def resources(self) -> pd.DataFrame:
        """A row for each resource and resource template: uri, server, name, description, mime_type, template."""
        return calls.resources(self._services)

    @property
    def prompts(self) -> pd.DataFrame:
        """A row a prompt: name, server, description, arguments."""
        return calls.prompts(self._services)

    def connect(self, servers: Servers) -> None:
        """Add servers. One whose name is taken replaces the earlier one.

        Args:
            servers: A config file as Claude Desktop, Claude Code, Cursor or VS Code saves it, or the same as a dict.

        Example:
            >>> wb.connect({"mcpServers": {"time": {"command": "mcp-server-time"}}})
        """
        calls.connect(self._services, servers)

    def disconnect(self, server: str) -> None:
        """Stop one server and drop its tools.

        Args:
            server: The server's name.

        Example:
            >>> wb.disconnect("time")
        """
        calls.disconnect(self._services, server)

    def logs(self, server: str) -> str:
        """The latest of what a server wrote to stderr, redacted.

        Args:
            server: The server's name.

        Example:
            >>> print(wb.logs("time"))
        """
        return calls.logs(self._services, server)

    def call(
        self, tool: str, arguments: Json | None = None, timeout: float | None = None, *, progress: bool = False
    ) -> Step:
        """Call a tool, and record the call. A failure is in the step that is returned, and is not raised.

        Args:
            tool: ``server.tool``, or a bare name that only one server has.
            arguments: The tool's arguments.
            timeout: Seconds to wait. The default comes from ``[policy]``.
            progress: In a notebook, show the progress that the server reports.

        Example:
            >>> wb.call("time.get_current_time", {"timezone": "UTC"}).result
        """
        return calls.call(self._services, tool, arguments, timeout, progress=progress)

    def status(self, *, connect: bool = False) -> Status:
        """What is known of the servers now.

        Args:
            connect: Start the servers first. Without it, none is started.

        Example:
            >>> [server.name for server in wb.status().servers if server.error]
        """
        return calls.status(self._services, connect=connect)

    def save_tools(self, path: PathLike) -> None:
        """Write the catalog to a file, which ``evaluate`` and ``overlap`` take as ``tools``.

        Args:
            path: A .json file.

        Example:
            >>> wb.save_tools("tools.json")
        """
        calls.save_tools(self._services, path)

    def proxy(self, http: str | None = None, *, search: bool = False) -> None:
        """Be one MCP server in front of the workspace's servers, until the host leaves or an interrupt.

        Args:
            http: "[HOST:]PORT" to serve Streamable HTTP. The default is standard input and output.
            search: Offer only search_tools and call_tool, for a large catalog.

        Example:
            >>> wb.proxy("8765")
        """
        from workbench.app.proxy import proxy

        proxy(self._services, http, search=search)

    def read(self, uri: str, timeout: float | None = None, *, server: str | None = None) -> Step:
        """Read a resource, and record it as a step.

        Args:
            uri: The resource's URI.
            timeout: Seconds to wait. The default comes from ``[policy]``.
            server: Needed only when no server lists the URI, or several do.

        Example:
            >>> wb.read("doc://source/notes.md").result
        """
        return calls.alone(
            self._services,
            uri,
            timeout,
            lambda run: self._services.gateway.read(run, uri, timeout=timeout, server=server),
        )

    def prompt(self, name: str, arguments: Json | None = None, timeout: float | None = None) -> Step:
        """Get a server's prompt, and record it as a step.

        Args:
            name: ``server.prompt``.
            arguments: What to fill it in with.
            timeout: Seconds to wait. The default comes from ``[policy]``.

        Example:
            >>> wb.prompt("git.summarise", {"branch": "main"}).result
        """
        return calls.alone(
            self._services,
            name,
            timeout,
            lambda run: self._services.gateway.prompt(run, name, arguments, timeout=timeout),
        )

    # The agent

    def ask(
        self,
        request: str,
        model: str | Model | None = None,
        skill: str | None = None,
        *,
        after: Trace | str | None = None,
        bind: Json | None = None,
    ) -> Trace:
        """Have the agent carry out a request. A call that needs approval leaves the run waiting for ``resume``.

        Args:
            request: What you want, in English or Chinese.
            model: "local", "anthropic:MODEL", "openai:MODEL" or an instance of ``Model``. The default is ``[agent]
                model``.
            skill: Use this skill and its tools only.
            after: A trace whose conversation goes on.
            bind: Arguments, such as ``user_id``, that the model can neither see nor change.

        Example:
            >>> wb.ask("What time is it in Tokyo?").answer
        """
        return self._services.loop.run(
            self._services.agent.ask, agent.question(self._services, request, model, skill, after, bind)
        )

    def resume(
        self, id: Trace | str, approve: bool | None = None, *, reason: str = "", input: Json | str | None = None
    ) -> Trace:
        """Go on with a run that waits.

        Args:
            id: A trace: its id, the start of its id, the trace itself or one of its steps.
            approve: True to make the calls that wait, False to reject them.
            reason: Why. The model is told of a rejection's reason.
            input: The values that the run lacks.

        Example:
            >>> wb.resume(trace, approve=True)
        """
        return agent.resume(self._services, id, approve, reason=reason, input=input)

    def stop(self, id: Trace | str) -> Trace:
        """End a run that waits, without making its calls.

        Args:
            id: A trace: its id, the start of its id, the trace itself or one of its steps.

        Example:
            >>> wb.stop(trace)
        """
        return self._services.loop.run(self._services.agent.stop, id_of(id))

    def approvals(self) -> pd.DataFrame:
        """A row for each call that waits: trace_id, step, tool, effect, and the exact arguments, unredacted."""
        return agent.approvals(self._services)

    def sent(self, id: Trace | str | None = None) -> list[Json]:
        """The body of each request that a trace sent to a model, redacted.

        Args:
            id: A trace: its id, the start of its id, the trace itself or one of its steps.

        Example:
            >>> wb.sent(trace)[0]["tools"]
        """
        from workbench.agent.sent_requests import requests_in

        return requests_in(self._services.trace(id))

    def replay(self, id: Trace | PathLike, *, live: bool = False, model: str | Model | None = None) -> Replay:
        """Play a trace from its record, with no server or model. A write is never repeated.

        The result is a trace with ``same`` and ``diff()``.

        Args:
            id: A trace, or the path of an audit pack.
            live: Send its reads to today's servers.
            model: Give its request to this model.

        Example:
            >>> wb.replay(trace, live=True).diff()
        """
        return agent.replay(self._services, id, live=live, model=name_of(model, self._services.settings))

    def provenance(self, id: Trace | str | None = None) -> Provenance:
        """Each claim of a trace's answer, held against its sources. No model is asked.

        Args:
            id: A trace: its id, the start of its id, the trace itself or one of its steps.

        Example:
            >>> wb.provenance(trace).summary
        """
        return agent.provenance(self._services, id)

    def audit_pack(self, id: Trace | str | None = None, out: PathLike | None = None) -> Path:
        """Write a trace as one HTML file that can be read, verified and replayed anywhere.

        Args:
            id: A trace: its id, the start of its id, the trace itself or one of its steps.
            out: The file. The default is in the workspace's reports.

        Example:
            >>> wb.audit_pack(trace, "evidence.html")
        """
        return agent.audit_pack(self._services, id, out)

    # Skills

    @property
    def skills(self) -> pd.DataFrame:
        """A row a skill: name, description, input (its schema), and source ("workspace", or its servers)."""
        return skills.skills(self._services)

    def run(self, skill: str, input: Json | None = None, *, model: str | Model | None = None) -> Trace:
        """Run a skill's steps.

        Args:
            skill: The skill's name; ``wb.skills`` lists them.
            input: Its input.
            model: The model for its model steps, which the local planner skips.

        Example:
            >>> wb.run("inspection").result
        """
        return skills.run(self._services, skill, input, model=name_of(model, self._services.settings))

    def batch(
        self,
        skill: str,
        rows: Table,
        *,
        model: str | Model | None = None,
        concurrency: int = 8,
        fresh: bool = False,
        progress: bool = True,
        scheduler: object = None,
        columns: Mapping[str, str | None] | None = None,
    ) -> pd.DataFrame:
        """Run a skill on each row of a file or DataFrame, and return the rows with their outcomes.

        After an interruption, the same call goes on where it stopped. No write is repeated, also when two batches
        overlap, or a finished one is run again within 12 hours.

        Args:
            skill: The skill's name.
            rows: A file, a DataFrame or a list of dicts.
            model: The model for the skill's model steps.
            concurrency: How many rows are under way at once; with Dask, on each worker.
            fresh: Forget the earlier runs of these rows, and so repeat their writes.
            progress: Whether to show a progress bar.
            scheduler: A Dask client or address, whose workers do the work.
            columns: By header, the input to read a column as, or None to leave it out. How the columns were read is
                printed first, and kept in the result's ``attrs["columns"]``.

        Example:
            >>> wb.batch("brand-check", "listings.xlsx", columns={"Blurb": "title"})
        """
        return skills.batch(
            self._services,
            skill,
            rows,
            model=name_of(model, self._services.settings),
            concurrency=concurrency,
            fresh=fresh,
            progress=progress,
            scheduler=scheduler,
            columns=columns,
        )

    def unknown_writes(self) -> pd.DataFrame:
        """A row for each write of a batch that was sent and not answered: id, tool, arguments, sent_at, trace_id, step.

        No batch sends one of these again until ``settle_write`` says what became of it.

        Example:
            >>> wb.unknown_writes()[["id", "tool", "arguments"]]
        """
        return skills.unknown_writes(self._services)

    def settle_write(self, id: str, made: bool, *, result: Any = None) -> None:
        """Say what became of a write whose outcome is unknown. The next run of its batch goes on from there.

        Args:
            id: From ``unknown_writes()``.
            made: True if it took effect. False has it sent again.
            result: What the tool would have returned, if it was made and a later step needs that.

        Example:
            >>> wb.settle_write("3fa9c1d27be0", made=False)
        """
        skills.settle_write(self._services, id, made, result)

    # Evaluation

    def evaluate(
        self,
        cases: Table,
        tools: CatalogSource | None = None,
        selector: str | Function | None = None,
        model: str | Model | None = None,
        predictions: Table | Evaluation | None = None,
        examples: Table | None = None,
        *,
        name: str | None = None,
        task: bool = False,
        repeats: int = 1,
        batch: bool = False,
        cache: bool = True,
        progress: bool = True,
        concurrency: int | None = None,
        max_cost: float | None = None,
        shortlist: int | None = None,
        scheduler: object = None,
        scorers: Sequence[Scorer] = (),
        recorded: bool = False,
        reads: bool = False,
        ordered: bool = False,
        writes: Sequence[str] | None = None,
    ) -> Evaluation:
        """Score tool selection on labelled cases, and store the run. No tool is called, unless ``task`` is set.

        Give one of ``selector``, ``model`` and ``predictions``.

        Args:
            cases: A file, a DataFrame or a list of dicts, with the columns request and expected.
            tools: A saved catalog. The default is the live one.
            selector: "lexical" (the default), "hybrid", or a function ``(request, tools) -> names to call``.
            model: "local", "anthropic:MODEL", "openai:MODEL" or an instance of ``Model``.
            predictions: A file of answers made elsewhere, or an earlier evaluation, to score again.
            examples: Labelled requests that the router learns from.
            name: Runs with one name and selector form a line of the history. The default is the cases' file.
            task: Run the whole agent on the live servers.
            repeats: How often to ask about each case.
            batch: Use Anthropic's Message Batches.
            cache: False asks the model afresh.
            progress: Whether to show a progress bar.
            concurrency: Overrides ``[evals] concurrency``.
            max_cost: Overrides ``[evals] max_cost``.
            shortlist: Overrides ``[evals] shortlist``.
            scheduler: A Dask client or address, whose workers do the work.
            scorers: Functions ``check(case, answer)`` that give True, False or a number. Each one's name becomes a
                column, and its mean a metric.
            recorded: Score what your agent did, with no model or server. Each case names a stored ``conversation``
                and needs no request. The writes that succeeded count, in any order.
            reads: With ``recorded``, count the reads too.
            ordered: With ``recorded``, the calls must come in the expected order.
            writes: With ``recorded``, the tools that count, where their annotations and names mislead.

        Example:
            >>> wb.evaluate("cases.xlsx", selector="hybrid").metrics["accuracy"]
        """
        from workbench.evals.evaluator import EvaluationRequest

        overrides = {"concurrency": concurrency, "max_cost": max_cost, "shortlist": shortlist}
        model = name_of(model, self._services.settings)
        request = EvaluationRequest(
            cases,
            tools,
            selector,
            model,
            predictions,
            examples,
            name,
            task,
            repeats,
            batch,
            cache,
            progress,
            overrides,
            scorers,
            recorded,
            reads,
            ordered,
            writes,
        )
        return evals.evaluate(self._services, request, scheduler)

    def draft_cases(
        self,
        source: str = "conversations",
        tools: CatalogSource | None = None,
        *,
        model: str | Model | None = None,
        per_tool: int | None = None,
        path: PathLike | None = None,
        since: Moment | None = None,
        until: Moment | None = None,
        agent: str | None = None,
        version: str | None = None,
    ) -> pd.DataFrame:
        """Cases for ``evaluate``, with no labelling. Each has the tag "draft" until a person confirms it.

        What was left out, and which tools have no case, is printed and is in the frame's ``attrs["notes"]``.

        Args:
            source: "conversations" makes a case of each decision in those that succeeded, with the dialogue so far.
                "tools" writes requests, near misses and no-tool cases from the definitions.
            tools: A saved catalog. For "tools" the default is the live one.
            model: For "tools", the model that writes the requests. Without one they are weak.
            per_tool: The most cases for one tool: by default 30 from conversations, and 5 from definitions.
            path: A .jsonl file to add the new ones to. Its own lines stay as they are.
            since: The start of the conversations' period: a datetime, an ISO date or time, or an age such as "7d".
            until: The end of the period, which is left out.
            agent: Only the conversations of this agent.
            version: Only those of this version.

        Example:
            >>> wb.evaluate(wb.draft_cases("conversations"), "tools.json")
        """
        from workbench.app.case_drafts import draft_cases

        among = Among(*self._services.period(since, until), agent, version)
        return draft_cases(
            self._services, source, tools, name_of(model, self._services.settings), per_tool, path, among
        )

    def consistency(
        self,
        by: str = "task_id",
        since: Moment | None = None,
        until: Moment | None = None,
        *,
        agent: str | None = None,
        version: str | None = None,
    ) -> pd.DataFrame:
        """pass^k: the chance that k trials of a task all succeed, from the outcomes of stored conversations.

        The columns are k, passed, low and high (its 95% interval, over tasks), tasks, and left_out: the conversations
        with no such key or no outcome, or whose task has fewer than k trials.

        Args:
            by: The key of metadata that the trials of one task share. Dots reach into nested fields.
            since: The start of the period: a datetime, an ISO date or time, or an age such as "7d".
            until: The end of the period, which is left out.
            agent: Only the conversations of this agent.
            version: Only those of this version.

        Example:
            >>> wb.consistency(by="task_id")
        """
        return evals.consistency(self._services, by, since, until, agent, version)

    def evaluation(self, id: PathLike | None = None) -> Evaluation:
        """A stored evaluation.

        Args:
            id: Its id, a name (for the latest of that name), or a JSON file from ``save``. The default is the latest.

        Example:
            >>> wb.evaluation().compare(wb.evaluation("baseline.json"))
        """
        from workbench.evals.history import find_run

        return find_run(self._services.store, id)

    def previous_evaluation(self, run: Evaluation) -> Evaluation | None:
        """The last stored run before this one with the same name and selector; None if there is none.

        Args:
            run: An evaluation.

        Example:
            >>> run.compare(wb.previous_evaluation(run))
        """
        from workbench.evals.history import previous_run

        return previous_run(self._services.store, run.header)

    def evaluations(self, since: Moment | None = None, until: Moment | None = None, name: str | None = None) -> History:
        """Accuracy over time. ``to_frame()`` has a row a run.

        Args:
            since: The start of the period: a datetime, an ISO date or time, or an age such as "7d".
            until: The end of the period, which is left out.
            name: Only the runs of this name.

        Example:
            >>> wb.evaluations("90d").to_frame()
        """
        from workbench.evals.history import History

        return History(
            self._services.store, *self._services.period(since, until), name, self._services.settings.timezone
        )

    def leaderboard(self, runs: Iterable[Evaluation | PathLike] | None = None, on: Measure = "correct") -> Leaderboard:
        """Runs in one table and chart: accuracy, the paired difference from the best, cost and latency.

        Args:
            runs: Evaluations, or their ids, names or files. The default is the latest run of each selector on the cases
                of the latest run.
            on: What counts as right: "correct" (the tools), "exact" (their arguments too) or "succeeded" (the task).

        Example:
            >>> wb.leaderboard([wb.evaluate("cases.csv", model=name) for name in ("openai:MODEL", "local")])
        """
        return evals.leaderboard(self._services, runs, on)

    def improve_descriptions(self, run: Evaluation, model: str | Model, *, rounds: int = 3) -> Improvement:
        """Search for descriptions that fix a run's confusions on half of its cases, and test them on the other half.

        Args:
            run: What ``evaluate`` returned. Its selector judges each new description.
            model: The model that writes them.
            rounds: How often the three most confused tools are rewritten.

        Example:
            >>> print(wb.improve_descriptions(wb.evaluate("cases.csv"), "openai:MODEL").patch)
        """
        from workbench.app.descriptions import improve

        return improve(self._services, run, name_of(model, self._services.settings), rounds)

    def confirm_cases(self, path: PathLike, tools: CatalogSource | None = None) -> DraftTable:
        """A widget to confirm, correct or drop drafted cases. Each decision is saved to the file at once.

        Args:
            path: The .jsonl file that ``draft_cases`` or a problem's ``cases`` wrote.
            tools: A saved catalog, to choose corrections from. The default is the live one.

        Example:
            ``wb.confirm_cases("cases.jsonl")``
        """
        return evals.draft_table(self._services, path, tools)

    def label_traces(self, path: PathLike, since: Moment | None = None, until: Moment | None = None) -> Labeller:
        """A widget to confirm or correct the tools that stored traces called.

        Each decision becomes a case, and an example that the router learns from.

        Args:
            path: The file of cases to add to: JSONL or CSV.
            since: The start of the period: a datetime, an ISO date or time, or an age such as "7d".
            until: The end of the period, which is left out.

        Example:
            >>> wb.label_traces("cases.jsonl", since="7d")
        """
        return evals.labeller(self._services, path, since, until)

    # The health of the tools

    def checkup(self, due: bool = False, *, cases: Table | None = None, model: str | Model | None = None) -> Checkup:
        """Grade every tool and skill on its probes, use, description, dependencies and drift, and store the result.

        Args:
            due: Make only the probes and reviews that are due, and carry over the rest.
            cases: Labelled requests. The default is the workspace's.
            model: A model that proposes and tests new descriptions.

        Example:
            >>> wb.checkup().to_frame().query("grade == 'red'")
        """
        return health.checkup(self._services, due=due, cases=cases, model=name_of(model, self._services.settings))

    def overlap(self, tools: CatalogSource | None = None) -> Overlaps:
        """The pairs of tools that do the same job.

        Args:
            tools: A saved catalog. The default is the live tools and skills.

        Example:
            >>> wb.overlap().to_frame()
        """
        return health.overlap(self._services, tools)

    def draft_probes(self, tool: str | None = None, *, save: bool = False) -> list[Json]:
        """Probes made from stored good calls. A read tool that has none is called with values from its definition.

        Args:
            tool: One tool. The default is every read tool.
            save: Add them to probes.yaml.

        Example:
            >>> wb.draft_probes(save=True)
        """
        from workbench.health.probe_drafts import draft_probes

        return draft_probes(self._services.health, tool, save=save)

    def accept_probe(self, tool: str, number: int | None = None) -> list[Json]:
        """Say that a tool's probes are out of date. They then expect today's result, and are dated today.

        Args:
            tool: ``server.tool``, or a bare name that only one server has.
            number: Only the probe with this number.

        Example:
            >>> wb.accept_probe("shop.get_price")
        """
        from workbench.health.probe_drafts import accept_probes

        return accept_probes(self._services.health, tool, number)

    def accept_change(self, tool: str, note: str = "") -> None:
        """Record that a person reviewed the changes to a tool's definition and results, which are now its norm.

        Args:
            tool: ``server.tool``, or a bare name that only one server has.
            note: Why, for the record.

        Example:
            >>> wb.accept_change("shop.get_price", "The price is now in cents.")
        """
        from workbench.health.drift import Drift

        Drift(self._services.health).accept(tool, note)

    def check_tools(self, *, accept: bool = False, note: str = "") -> Check:
        """Compare the tools' definitions with tools.lock.json.

        Args:
            accept: Record the changes as reviewed.
            note: Why, for the record.

        Example:
            >>> wb.check_tools().passed
        """
        from workbench.health.drift import Drift

        return Drift(self._services.health).check(accept=accept, note=note)

    def rate(self, trace_id: str, rating: str, note: str = "") -> None:
        """Rate a run. That is your outcome for its conversation, and counts in the checkup of each tool that it used.

        Args:
            trace_id: The trace, or the start of its id.
            rating: "good" or "bad".
            note: Why, for the record.

        Example:
            >>> wb.rate(trace, "bad", "It refunded the wrong order.")
        """
        from workbench.store.ratings import Ratings

        Ratings(self._services.store).add(id_of(trace_id), rating, note)

    # Problems

    def problems(
        self,
        since: Moment | None = None,
        until: Moment | None = None,
        *,
        agent: str | None = None,
        version: str | None = None,
        checks: Iterable[ConversationCheck] | ConversationCheck = (),
    ) -> Problems:
        """Why runs fail, grouped by cause and ranked by the harm done. Only what is new is checked; no model is asked.

        Args:
            since: Only conversations that began at or after this date, time or age.
            until: Only those that began before this.
            agent: Only this agent's.
            version: Only this version's.
            checks: Your own checks, run afresh beside the installed ones. Each is a function of a conversation that
                returns or yields a step, a title, a ``Sign`` or True.

        Example:
            ``wb.problems("7d").to_frame()``
        """
        from workbench.app import problems

        return problems.problems(self._services, problems.among(self._services, since, until, agent, version), checks)

    def problem(self, id: Problem | str) -> Problem:
        """One problem, with its figures over all time.

        Args:
            id: Its id, or the start of it.

        Example:
            ``wb.problem("p-1a2b3c4d").bug_report("bug.md")``
        """
        from workbench.app import problems

        return problems.problem(self._services, id)

    def mark_problem(self, id: Problem | str, status: str, *, note: str = "", at: Moment | None = None) -> Problem:
        """Set a problem's status. A fixed one that happens again after the fix is "regressed".

        Args:
            id: The problem.
            status: "fixed", "ignored" or "open".
            note: Why, for its history.
            at: When the fix took effect, if not now.

        Example:
            ``wb.mark_problem("p-1a2b3c4d", "fixed", note="The description now gives the rule.")``
        """
        from workbench.app import problems

        when, _ = self._services.period(at, None)
        return problems.problem(self._services, id, lambda marks, by: marks.set_status(id, status, note, when, by))

    def rename_problem(self, id: Problem | str, title: str) -> Problem:
        """Give a problem a title of your own.

        Args:
            id: The problem.
            title: The title; an empty one brings back its own.

        Example:
            ``wb.rename_problem("p-1a2b3c4d", "Bag fees are left out of the total")``
        """
        from workbench.app import problems

        return problems.problem(self._services, id, lambda marks, by: marks.rename(id, title, by))

    def annotate_problem(self, id: Problem | str, note: str) -> Problem:
        """Add a note to a problem's history.

        Args:
            id: The problem.
            note: The text.

        Example:
            ``wb.annotate_problem("p-1a2b3c4d", "Reported to the payments team.")``
        """
        from workbench.app import problems

        return problems.problem(self._services, id, lambda marks, by: marks.annotate(id, note, by))

    def merge_problems(self, id: Problem | str, into: Problem | str | None) -> Problem:
        """Count one problem under another from now on, past occurrences too.

        Args:
            id: The problem that is to go.
            into: The one that stays; None sets a merged problem apart again.

        Example:
            ``wb.merge_problems("p-5e6f7a8b", "p-1a2b3c4d")``
        """
        from workbench.app import problems

        return problems.problem(self._services, id, lambda marks, by: marks.merge(id, into, by))

    def name_problems(self, model: str, since: Moment | None = None, until: Moment | None = None) -> Problems:
        """Have a model give the open problems plainer titles, and merge those with one cause. People's marks stand.

        Args:
            model: "anthropic:MODEL" or "openai:MODEL".
            since: Only the problems of conversations that began at or after this.
            until: Only of those that began before this.

        Example:
            ``wb.name_problems("anthropic:claude-haiku-5-5")``
        """
        from workbench.app import problems

        return problems.name_problems(self._services, model, problems.among(self._services, since, until))

    def review(
        self,
        since: Moment | None = None,
        until: Moment | None = None,
        *,
        agent: str | None = None,
        version: str | None = None,
        problem: Problem | str | None = None,
        overlap: float | None = None,
        disputed: bool = False,
    ) -> Reviewer:
        """A widget to rate a random sample of conversations by keyboard. It goes on where the last review stopped.

        People who review at the same time are handed different conversations.

        Args:
            since: Only conversations that began at or after this date, time or age.
            until: Only those that began before this.
            agent: Only this agent's.
            version: Only this version's.
            problem: Rate this problem's conversations instead. These ratings stay out of the success rate.
            overlap: The share that two people rate, from 0 to 1, in place of ``overlap`` under ``[review]``.
            disputed: Settle those on which people disagree instead, with what each said in sight.

        Example:
            ``wb.review("7d", overlap=0.2)``
        """
        from workbench.app import problems, reviewing

        wanted = problems.among(self._services, since, until, agent, version)
        return reviewing.reviewer(self._services, wanted, problem, disputed, overlap)

    def judge(
        self,
        model: str,
        since: Moment | None = None,
        until: Moment | None = None,
        *,
        agent: str | None = None,
        version: str | None = None,
        most: int | None = 200,
        max_cost: float | None = None,
    ) -> Judged:
        """Have a model give a random sample of conversations an outcome, the first wrong step and a reason.

        Args:
            model: "anthropic:MODEL" or "openai:MODEL".
            since: Only conversations that began at or after this date, time or age.
            until: Only those that began before this.
            agent: Only this agent's.
            version: Only this version's.
            most: The size of the sample, with those judged before; None for all.
            max_cost: Where it stops, in place of ``max_cost`` under ``[evals]``. The same call goes on from there.

        Example:
            ``wb.judge("anthropic:claude-haiku-5-5", "7d", max_cost=1)``
        """
        from workbench.app import problems

        wanted = problems.among(self._services, since, until, agent, version)
        return problems.judge(self._services, model, wanted, most, max_cost)

    def success_rate(
        self,
        since: Moment | None = None,
        until: Moment | None = None,
        *,
        agent: str | None = None,
        version: str | None = None,
    ) -> SuccessRate:
        """The success rate by people's random sample, and by each judge, corrected for its mistakes.

        Args:
            since: Only conversations that began at or after this date, time or age.
            until: Only those that began before this.
            agent: Only this agent's.
            version: Only this version's.

        Example:
            ``wb.success_rate().sample.interval``
        """
        from workbench.app import problems

        return problems.rates(self._services, problems.among(self._services, since, until, agent, version))

    def agreement(
        self, since: Moment | None = None, until: Moment | None = None, *, about: str | None = None
    ) -> pd.DataFrame:
        """A row for each pair of raters: first, second, cases, agreement, kappa, and agreement's low and high.

        The columns conversations and findings say how many of the cases are of each kind.

        Args:
            since: Only conversations that began, and findings last seen, at or after this date, time or age.
            until: Only those that began, or were first seen, before this.
            about: Only "conversations" or only "findings".

        Example:
            ``wb.agreement().query("second.str.startswith('judge:')")``
        """
        from workbench.app import problems, reviewing

        return reviewing.agreement_of(self._services, problems.among(self._services, since, until), about)

    def disagreements(self, since: Moment | None = None, until: Moment | None = None) -> pd.DataFrame:
        """A row for each finding and conversation on which people disagree: about, id, summary, said, notes, trace_id.

        Args:
            since: Only conversations that began, and findings last seen, at or after this date, time or age.
            until: Only those that began, or were first seen, before this.

        Example:
            >>> wb.disagreements()[["about", "id", "said"]]
        """
        from workbench.app import problems, reviewing

        return reviewing.disagreements_in(self._services, problems.among(self._services, since, until))

    def settle(self, id: str | Iterable[str], verdict: str | None, note: str | None = None) -> None:
        """End a disagreement: your word overrules what people said before. Theirs stay on record.

        Args:
            id: The id of a finding or a conversation, or several of one kind.
            verdict: For findings "confirmed" or "false_positive", or None to reopen them for everyone. For
                conversations "success" or "failure".
            note: Why, for the record.

        Example:
            >>> wb.settle(wb.findings()["id"][0], "confirmed", "The seller admitted it.")
        """
        from workbench.app import reviewing

        reviewing.settle(self._services, id, verdict, note)

    def explore_problems(
        self,
        since: Moment | None = None,
        until: Moment | None = None,
        *,
        agent: str | None = None,
        version: str | None = None,
    ) -> ProblemExplorer:
        """The problems as a widget, in which to mark, merge and annotate them, and make cases and bug reports.

        Args:
            since: Only conversations that began at or after this date, time or age.
            until: Only those that began before this.
            agent: Only this agent's.
            version: Only this version's.

        Example:
            ``wb.explore_problems("7d")``
        """
        from workbench.app import problems

        return problems.explorer(self._services, problems.among(self._services, since, until, agent, version))

    def serve_store(self) -> None:
        """Be a read-only MCP server over the problems and conversations, on stdio, until the host leaves.

        Example:
            ``Workbench("~/agents").serve_store()``
        """
        from workbench.app.store_server import build

        build(self._services).run("stdio")

    # Rollouts

    def replace(
        self,
        old: str,
        new: str,
        *,
        arguments: Json | Sequence[Json] | None = None,
        result: Json | Sequence[Json] | None = None,
        examples: Sequence[Json] = (),
        key: str | None = None,
        ignore: Sequence[str] = (),
        rule: Json | None = None,
        reason: str = "",
    ) -> Rollout:
        """Begin to move the calls of one tool to another, with shadow calls first. Callers keep the old name.

        Args:
            old: The tool to replace.
            new: The tool that takes over.
            arguments: How the old arguments become the new, such as ``{"user_id": "uid"}``.
            result: How the new result becomes the old.
            examples: Old arguments to check the maps against, besides the stored calls.
            key: The argument that decides who gets the new tool, such as ``user_id``.
            ignore: Fields of the result on which shadow calls are not compared.
            rule: Overrides the rollback rule of ``[rollouts]``.
            reason: Why, for the record.

        Example:
            >>> wb.replace("shop.get_user", "crm.find_user", arguments={"user_id": "uid"})
        """
        maps = {"arguments": arguments, "result": result, "examples": examples}
        olds = {old: maps} if isinstance(old, str) else dict.fromkeys(old, maps)
        return self.merge(olds, new, key=key, ignore=ignore, rule=rule, reason=reason)

    def merge(
        self,
        old: Sequence[str] | Mapping[str, Json | None],
        new: str,
        *,
        key: str | None = None,
        ignore: Sequence[str] = (),
        rule: Json | None = None,
        reason: str = "",
    ) -> Rollout:
        """``replace`` for several tools at once.

        Args:
            old: A list of tools, or each with its maps: ``{"tool": {"arguments": ..., "result": ..., "examples":
                ...}}``.
            new: The tool that takes over.
            key: The argument that decides who gets the new tool, such as ``user_id``.
            ignore: Fields of the result on which shadow calls are not compared.
            rule: Overrides the rollback rule of ``[rollouts]``.
            reason: Why, for the record.

        Example:
            >>> wb.merge(["shop.find", "shop.search"], "shop.query")
        """
        from workbench.rollouts.steering.start import replace

        olds = old if isinstance(old, Mapping) else dict.fromkeys([old] if isinstance(old, str) else old)
        return self.rollout(replace(self._services.health, olds, new, key=key, ignore=ignore, rule=rule, reason=reason))

    def retire(self, tool: str, reason: str = "") -> Rollout:
        """Hide a tool from models. A person and a skill's fixed steps can still call it; ``rollback()`` restores it.

        Args:
            tool: ``server.tool``, or a bare name that only one server has.
            reason: Why, for the record.

        Example:
            >>> wb.retire("shop.old_search", "Nobody calls it.")
        """
        from workbench.rollouts.steering.start import retire

        return self.rollout(retire(self._services.health, tool, reason))

    def rollout(self, id: str | None = None) -> Rollout:
        """One rollout, to look at, advance or roll back.

        Args:
            id: Its id, or a tool that is part of it. The default is the latest.

        Example:
            >>> wb.rollout("shop.get_user").advance()
        """
        return rollouts.rollout(self._services, id)

    def rollouts(self) -> pd.DataFrame:
        """A row a rollout, oldest first: id, kind, old, new, stage, since."""
        return rollouts.rollouts(self._services)

    # Findings

    def findings(
        self, since: Moment | None = None, until: Moment | None = None, *, source: str | None = None
    ) -> pd.DataFrame:
        """A row a finding, oldest first, with its first_seen, last_seen, times_seen, status, verdict_by and disputed.

        Args:
            since: Only those last seen from then on.
            until: Only those first seen before then.
            source: A server, a tool, or a finding's own ``source``, such as a marketplace.

        Example:
            >>> wb.findings("7d", source="brand").query("status == 'no longer reported'")
        """
        return findings.frame(self._services, since, until, source)

    def label(self, finding_id: str | Iterable[str], verdict: Verdict | None, note: str | None = None) -> None:
        """Give findings your verdict. Where a colleague's differs, both are kept and the finding is disputed.

        Args:
            finding_id: A finding's id, or several.
            verdict: "confirmed" or "false_positive". None takes yours back.
            note: Why, for the record.

        Example:
            >>> wb.label(wb.findings()["id"][0], "confirmed")
        """
        findings.label(self._services, finding_id, verdict, note)

    def verdicts(self) -> pd.DataFrame:
        """Every change of a verdict or a note, oldest first: finding_id, verdict, note, at, person, change.

        ``verdict`` is that person's own. ``change`` is "verdict", "note", "settle" or "undo".
        """
        return Verdicts(self._services.store).frame()

    def recheck(
        self,
        since: Moment | None = None,
        until: Moment | None = None,
        *,
        model: str | Model = "local",
        source: str | None = None,
        rules: Json | None = None,
    ) -> Recheck:
        """Run the checks behind the findings that have a verdict again, and show which would flip.

        Nothing is written or alerted, and no finding changes.

        Args:
            since: Only findings last seen from then on.
            until: Only those first seen before then.
            model: The model for a skill's model steps. None is used unless it is named here.
            source: A server, a tool, or a finding's own ``source``.
            rules: A change to try, as it would stand in the server's rules. No file is changed.

        Example:
            >>> wb.recheck(source="brand", rules={"thresholds": {"confident": 0.9}}).ok
        """
        return findings.recheck(
            self._services, since, until, model=name_of(model, self._services.settings), source=source, rules=rules
        )

    def suggest_rules(
        self, since: Moment | None = None, until: Moment | None = None, *, source: str | None = None
    ) -> Suggestions:
        """Find the rule or threshold that would remove the most false positives and lose no confirmed finding.

        Each change is proved by a recheck with it in force. No file is changed, and no model is used.

        Args:
            since: Only findings last seen from then on.
            until: Only those first seen before then.
            source: A server, a tool, or a finding's own ``source``.

        Example:
            >>> print(wb.suggest_rules(source="brand").best.rules)
        """
        return findings.suggest_rules(self._services, since, until, source)

    def export_findings(
        self, path: PathLike, findings: pd.DataFrame | None = None, *, source: str | None = None
    ) -> Path:
        """Write findings as a report with their evidence, or as a table.

        Args:
            path: It ends in .md, .xlsx, .csv, .json or .jsonl.
            findings: Rows of ``findings()``. The default is all.
            source: A server, a tool, or a finding's own ``source``.

        Example:
            >>> wb.export_findings("takedowns.xlsx", source="brand")
        """
        from workbench.app.findings import export

        return export(self._services, path, findings, source)

    # Import, export and retention

    def import_traces(
        self, file: PathLike | Iterable[Any], agent: str | None = None, outcome: str | None = None
    ) -> Imported:
        """Bring in an agent's logs. Importing the same again adds nothing, and a log that has grown adds the rest.

        Args:
            file: A file, a folder, or an iterable of records. It may hold message logs (OpenAI, Anthropic, Claude
                Code), spans, trace JSONL or an audit pack; the format is told from the content.
            agent: The agent's name, in place of any that the log gives.
            outcome: The field of a record that says whether its conversation succeeded: 1 or 0, true or false,
                "success" or "failure", "pass" or "fail". A path such as "info.reward" reaches a nested one.

        Example:
            wb.import_traces("runs.json", agent="support", outcome="reward")
        """
        return exchange.import_traces(self._services, file, agent, outcome)

    def receive(
        self, http: int | str | None = None, *, grpc: int | str | None = None, agent: str | None = None
    ) -> Receiver:
        """Take a running agent's OpenTelemetry spans in the background, until ``stop()`` or ``close()``.

        A workbench has one receiver: calling this again replaces it.

        Args:
            http: "[HOST:]PORT" for OTLP over HTTP. The default is 4318, unless ``grpc`` is given. 0 takes a free port.
                A host other than loopback needs a token in WORKBENCH_RECEIVER_TOKEN.
            grpc: The same for OTLP over gRPC, which needs the "grpc" extra.
            agent: The agent's name, whatever its spans say.

        Example:
            >>> receiver = wb.receive(4318)
        """
        from workbench.app.receiver import receive

        return receive(self._services, http, grpc, agent)

    def export(
        self,
        to: PathLike,
        since: Moment | None = None,
        until: Moment | None = None,
        *,
        format: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Exported:
        """Write the stored traces to a file, or send them to a collector. What leaves is redacted.

        Args:
            to: A .jsonl, .json (OTLP), .parquet, .csv or .xlsx file, or an OTLP endpoint's URL.
            since: The start of the period: a datetime, an ISO date or time, or an age such as "7d".
            until: The end of the period, which is left out.
            format: The format, where the name does not say it.
            headers: Sent to the collector.

        Example:
            >>> wb.export("week.jsonl", since="7d")
        """
        from workbench.exchange.exporting import export

        return export(self._services.store, os.fspath(to), format, self._services.period(since, until), headers or {})

    def prune(self, older_than: Moment, *, archive: PathLike | None = None, dry_run: bool = False) -> Pruned:
        """Write old traces to an archive, then delete them.

        Args:
            older_than: A date, or an age such as "90d".
            archive: The archive's folder. The default is inside the workspace.
            dry_run: Only count them.

        Example:
            >>> wb.prune("90d")
        """
        return exchange.prune(self._services, older_than, archive=archive, dry_run=dry_run)

    # Reports

    def report(
        self,
        name: PathLike = "weekly-audit",
        week: str | None = None,
        out: PathLike | None = None,
        *,
        refresh: bool | None = None,
        notify: bool = False,
        **parameters: object,
    ) -> Report:
        """Run a report's notebook into one self-contained page.

        Args:
            name: A report's name, or the path of a notebook.
            week: Like "2026-W52", or "last". The default is this week so far.
            out: The folder. The default is the workspace's reports.
            refresh: First store what the servers' report tools say about the period. By default that happens only if
                the servers are running already.
            notify: Send the summary to the channels in ``[notify]``.
            parameters: The notebook's other parameters, such as ``language`` or ``agent``.

        Example:
            >>> wb.report("weekly-audit", week="last").html
        """
        return reports.report(self._services, name, week, out, refresh=refresh, notify=notify, parameters=parameters)

    def audit(
        self,
        week: str | None = None,
        *,
        day: str | None = None,
        timezone: str | None = None,
        language: str | None = None,
        agent: str | None = None,
        version: str | None = None,
    ) -> Audit:
        """The audit of a week, to show in a notebook. It reads the store alone.

        Args:
            week: Like "2026-W52", or "last". The default is this week so far.
            day: One day in place of a week, like "2026-12-21".
            timezone: Like "Asia/Shanghai". The default is the workspace's.
            language: "en" or "zh".
            agent: Only the conversations of this agent.
            version: Only those of this version.

        Example:
            >>> wb.audit("last").summary()
        """
        return reports.audit(
            self._services, week, day=day, timezone=timezone, language=language, agent=agent, version=version
        )

    def snapshot(self, week: str | None = None) -> None:
        """Store what the servers' report tools say about a week, so that its report needs no server.

        Args:
            week: Like "2026-W52", or "last". The default is this week so far.

        Example:
            >>> wb.snapshot("last")
        """
        from workbench.core.period import Period

        reports.take_snapshots(self._services, Period.named("week", week, self.timezone))

    def due(self, *, backfill: int = 0, dry_run: bool = False) -> Iterator[Job]:
        """Do what ``[schedule]`` says is due, yielding each job as it ends: evaluations, the checkup and reports.

        Args:
            backfill: Also make the missing reports of this many earlier periods.
            dry_run: Only list what is due.

        Example:
            >>> list(wb.due(dry_run=True))
        """
        from workbench.app.due import run_due

        return run_due(self, self._services, backfill=backfill, dry_run=dry_run)

    # Live views, which the magics show

    def explore_tools(self, search: str = "") -> ToolExplorer:
        """A widget to search the catalog and call a tool from a form.

        Args:
            search: Words to start with.

        Example:
            >>> wb.explore_tools("time")
        """
        from workbench.ui.tools.explorer import ToolExplorer

        return ToolExplorer(self.tools, self.call, search)

    def explore_trace(self, id: Trace | Step | str | None = None) -> TraceTable | StepsTable:
        """A table of one trace's steps; the default is the latest trace. New steps appear as they happen.

        Args:
            id: A trace: its id, the start of its id, the trace itself or one of its steps.

        Example:
            >>> wb.explore_trace()
        """
        return views.trace_table(self._services, id)

    def explore_steps(
        self,
        since: Moment | None = None,
        until: Moment | None = None,
        *,
        agent: str | None = None,
        version: str | None = None,
    ) -> StepsTable:
        """A table of every stored step, newest first. ``since="now"`` shows only those still to come.

        Args:
            since: The start of the period: a datetime, an ISO date or time, or an age such as "7d".
            until: The end of the period, which is left out.
            agent: Only the conversations of this agent.
            version: Only those of this version.

        Example:
            >>> wb.explore_steps("1d").to_frame()
        """
        return views.steps_table(self._services, since, until, agent, version)

    def explore_findings(
        self,
        since: Moment | None = None,
        until: Moment | None = None,
        *,
        review: bool = False,
        severity: str | None = None,
        kind: str | None = None,
        subject: str | None = None,
        source: str | None = None,
        disputed: bool = False,
        queue: bool = False,
        overlap: float | None = None,
    ) -> FindingExplorer:
        """A widget to filter findings and give verdicts.

        Args:
            since: Only findings last seen from then on.
            until: Only those first seen before then.
            review: Start with those that wait for a verdict.
            severity: Start with this severity.
            kind: Start with this kind.
            subject: Start with this subject.
            source: Show only the findings of this server or tool; or start with this ``source``.
            disputed: Start with those on which people disagree.
            queue: Be handed findings that no colleague has, without seeing what others said. The filters then stay.
            overlap: The queue's share that two people rate, from 0 to 1, in place of ``overlap`` under ``[review]``.

        Example:
            >>> wb.explore_findings(source="brand", review=True)
        """
        from workbench.app import reviewing

        state = "disputed" if disputed else "to_review" if review else None
        filters = {"severity": severity, "kind": kind, "subject": subject, "source": source, "state": state}
        sharing = reviewing.sharing(self._services, overlap) if queue or overlap is not None else None
        return views.finding_explorer(self._services, since, until, filters, sharing)

    def watch(
        self,
        request: str,
        model: str | Model | None = None,
        skill: str | None = None,
        *,
        after: Trace | str | None = None,
        bind: Json | None = None,
        attended: bool = True,
    ) -> RunPanel:
        """``ask`` as a widget with Approve, Reject and Stop. Display it, then ``await panel.run()``.

        Args:
            request: What you want, in English or Chinese.
            model: "local", "anthropic:MODEL", "openai:MODEL" or an instance of ``Model``. The default is ``[agent]
                model``.
            skill: Use this skill and its tools only.
            after: A trace whose conversation goes on.
            bind: Arguments, such as ``user_id``, that the model can neither see nor change.
            attended: False where nobody can click, so that a call that needs approval does not wait.

        Example:
            >>> panel = wb.watch("What time is it in Tokyo?")
        """
        question = agent.question(self._services, request, model, skill, after, bind)
        return views.run_panel(self._services, question, attended=attended)

    def dashboard(
        self,
        since: Moment = "7d",
        tool: str | None = None,
        origin: str | None = None,
        *,
        agent: str | None = None,
        version: str | None = None,
    ) -> Dashboard:
        """A widget of conversations, calls, failures and what waits. It follows the store, and starts no server.

        Args:
            since: The start of the period: a datetime, an ISO date or time, or an age such as "7d".
            tool: Only this tool's calls.
            origin: One origin, or "all". The default is real use: live, imported and sample.
            agent: Only the conversations of this agent.
            version: Only those of this version.

        Example:
            >>> wb.dashboard("24h")
        """
        return views.dashboard(self._services, since, tool, origin, agent, version)
