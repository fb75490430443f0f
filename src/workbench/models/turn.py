"""What goes to a model and what comes back, the same for every provider."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Literal

from workbench.core.errors import WorkbenchError
from workbench.core.jsontext import Json
from workbench.models.toolset import Toolset

#: ``done`` and ``tool_use`` are whole turns. ``paused`` continues when sent back. The rest were cut or withheld.
Stop = Literal["done", "tool_use", "paused", "max_tokens", "refusal", "context_full", "invalid_output", "unknown"]
ModelErrorKind = Literal["rate_limit", "overloaded", "connection", "cut", "auth", "context_full", "bad_request"]

_TRANSIENT: frozenset[ModelErrorKind] = frozenset({"rate_limit", "overloaded", "connection", "cut"})


class ModelError(WorkbenchError):
    """The provider gave no turn. ``retry_after`` is the wait that it asked for, in seconds."""

    def __init__(
        self, kind: ModelErrorKind, message: str, *, status: int | None = None, retry_after: float | None = None
    ) -> None:
        super().__init__(message)
        self.kind: ModelErrorKind = kind
        self.status = status
        self.retry_after = retry_after
        self.attempts = 1

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.kind, str(self)), vars(self)

    @property
    def transient(self) -> bool:
        return self.kind in _TRANSIENT


@dataclass(frozen=True)
class Prompt:
    """One request. ``messages`` are in the provider's own form: make them with the model's methods."""

    system: str
    messages: list[Json]
    tools: Toolset
    #: Ask for at most one tool call in the turn.
    one_call: bool = False


@dataclass(frozen=True)
class ToolCall:
    """A call that a model chose, under the tool's real name and argument names."""

    id: str
    name: str
    arguments: Json
    #: Why the arguments could not be read; they are then empty.
    problem: str | None = None


@dataclass(frozen=True)
class ToolResult:
    """The answer to a call, as MCP content blocks."""

    call_id: str
    content: list[Json]
    is_error: bool = False


@dataclass(frozen=True)
class TokenUsage:
    """Tokens, of which ``input_tokens`` are those neither read from nor written to the cache."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    #: None when the model has no price, or the provider did not count.
    cost: float | None = 0.0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens + self.cache_read_tokens + self.cache_write_tokens

    def __add__(self, other: TokenUsage) -> TokenUsage:
        return TokenUsage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cache_read_tokens + other.cache_read_tokens,
            self.cache_write_tokens + other.cache_write_tokens,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
        )

    def to_dict(self) -> Json:
        return asdict(self)


@dataclass
class Turn:
    """A model's reply. Its ``calls`` may be run only when ``stop`` is ``tool_use``."""

    text: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    stop: Stop = "done"
    usage: TokenUsage = field(default_factory=TokenUsage)
    #: The reply in the provider's form, to be sent back unchanged.
    message: Json = field(default_factory=dict)
    thinking: str = ""
    #: The provider's own word for ``stop``, with its explanation if it gave one.
    stop_detail: str = ""
    attempts: int = 1
