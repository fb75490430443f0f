"""A Jupyter-first workbench for people who run agents on MCP tools."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from workbench.core.errors import WorkbenchError
from workbench.core.startup import import_jsonschema
from workbench.core.version import VERSION

if TYPE_CHECKING:
    from workbench.agent.recheck import Recheck
    from workbench.agent.replay import Replay
    from workbench.agent.suggestions import Suggestion, Suggestions
    from workbench.app.calls import Status
    from workbench.app.due import Job
    from workbench.app.store_copy import StoreCopy
    from workbench.app.workbench import Workbench
    from workbench.core.catalog import Catalog, Tool
    from workbench.core.conversation import Conversation, Outcome
    from workbench.core.problem import Occurrence, Sign
    from workbench.core.trace import Step, Trace
    from workbench.evals.case import Answer, Call, Case
    from workbench.evals.comparison import Comparison
    from workbench.evals.descriptions import Improvement
    from workbench.evals.evaluation import Evaluation
    from workbench.evals.history import History
    from workbench.evals.leaderboard import Leaderboard
    from workbench.exchange.exporting import Exported
    from workbench.exchange.imported import Imported
    from workbench.exchange.outcome_tables import OutcomesAdded
    from workbench.exchange.receiver.receiver import Receiver
    from workbench.exchange.retention import Pruned
    from workbench.health.checkup import Checkup
    from workbench.health.overlap import Overlaps
    from workbench.models.base import Model
    from workbench.models.turn import ModelError, Prompt, TokenUsage, ToolCall, Turn
    from workbench.problems.judge import Judged
    from workbench.problems.listing import Problems
    from workbench.problems.problem import Problem
    from workbench.problems.success_rate import SuccessRate
    from workbench.problems.traits import Trait
    from workbench.provenance.records import Claim, Provenance
    from workbench.reports.audit.audit import Audit
    from workbench.reports.runner import Report
    from workbench.rollouts.steering.rollout import Rollout
    from workbench.store.backup import Backup
    from workbench.store.chain import Verification

__all__ = [
    "Answer",
    "Audit",
    "Backup",
    "Call",
    "Case",
    "Catalog",
    "Checkup",
    "Claim",
    "Comparison",
    "Conversation",
    "Evaluation",
    "Exported",
    "History",
    "Imported",
    "Improvement",
    "Job",
    "Judged",
    "Leaderboard",
    "Model",
    "ModelError",
    "Occurrence",
    "Outcome",
    "OutcomesAdded",
    "Overlaps",
    "Problem",
    "Problems",
    "Prompt",
    "Provenance",
    "Pruned",
    "Receiver",
    "Recheck",
    "Replay",
    "Report",
    "Rollout",
    "Sign",
    "Status",
    "Step",
    "StoreCopy",
    "SuccessRate",
    "Suggestion",
    "Suggestions",
    "TokenUsage",
    "Tool",
    "ToolCall",
    "Trace",
    "Trait",
    "Turn",
    "Verification",
    "Workbench",
    "WorkbenchError",
]
__version__ = VERSION

#: The public types, by the module that has them. Pack servers and ``%load_ext`` import this package too, and should
#: not pay for the application, so each is imported when it is first asked for.
_HOMES = {
    "app.workbench": ("Workbench",),
    "core.errors": ("WorkbenchError",),
    "core.conversation": ("Conversation", "Outcome"),
    "core.trace": ("Trace", "Step"),
    "core.catalog": ("Catalog", "Tool"),
    "app.calls": ("Status",),
    "app.due": ("Job",),
    "exchange.imported": ("Imported",),
    "exchange.outcome_tables": ("OutcomesAdded",),
    "exchange.exporting": ("Exported",),
    "exchange.receiver.receiver": ("Receiver",),
    "exchange.retention": ("Pruned",),
    "app.store_copy": ("StoreCopy",),
    "store.backup": ("Backup",),
    "store.chain": ("Verification",),
    "problems.listing": ("Problems",),
    "problems.problem": ("Problem",),
    "core.problem": ("Sign", "Occurrence"),
    "problems.traits": ("Trait",),
    "problems.success_rate": ("SuccessRate",),
    "problems.judge": ("Judged",),
    "agent.replay": ("Replay",),
    "agent.recheck": ("Recheck",),
    "agent.suggestions": ("Suggestions", "Suggestion"),
    "provenance.records": ("Provenance", "Claim"),
    "evals.evaluation": ("Evaluation",),
    "evals.comparison": ("Comparison",),
    "evals.history": ("History",),
    "evals.leaderboard": ("Leaderboard",),
    "evals.descriptions": ("Improvement",),
    "evals.case": ("Case", "Answer", "Call"),
    "health.checkup": ("Checkup",),
    "health.overlap": ("Overlaps",),
    "rollouts.steering.rollout": ("Rollout",),
    "reports.runner": ("Report",),
    "reports.audit.audit": ("Audit",),
    "models.base": ("Model",),
    "models.turn": ("Prompt", "Turn", "ToolCall", "TokenUsage", "ModelError"),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            import_jsonschema()
            return getattr(import_module(f"workbench.{home}"), name)
    raise AttributeError(f"module 'workbench' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def load_ipython_extension(shell: Any) -> None:
    """Register the magics; IPython calls this for ``%load_ext workbench``."""
    import_module("workbench.magics").load(shell)
