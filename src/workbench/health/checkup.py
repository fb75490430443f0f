"""The outcome of a checkup: a card for each tool and skill."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from workbench.core.display import Displayable
from workbench.core.errors import UsageError, did_you_mean
from workbench.core.jsontext import Json
from workbench.core.rates import counted
from workbench.core.words import Words
from workbench.health.symptom import LEVELS, Symptom, phrase, say, share

if TYPE_CHECKING:
    import pandas as pd

Grade = Literal["red", "yellow", "unknown", "green"]
GRADES: tuple[Grade, ...] = ("red", "yellow", "unknown", "green")
_COLUMNS = (
    *("tool", "grade", "reasons", "advice", "causes", "kind", "tier", "high_risk", "queued"),
    *("probes", "probes_passed", "calls", "success", "median_ms", "retries", "corrections", "rated_good", "rated_bad"),
)


@dataclass
class Use:
    """Real use over the period. ``judged`` leaves out the calls that failed through their caller."""

    calls: int = 0
    judged: int = 0
    succeeded: int = 0
    median_ms: float | None = None
    retries: int = 0
    corrections: int = 0
    rated_good: int = 0
    rated_bad: int = 0
    #: Calls and failures of each day, oldest first.
    daily_calls: list[int] = field(default_factory=list)
    daily_failures: list[int] = field(default_factory=list)


@dataclass
class Card(Displayable):
    tool: str
    kind: str = "tool"
    tier: str = "edge"
    symptoms: list[Symptom] = field(default_factory=list)
    #: A row a probe: number, arguments, state, faults, confirmed, trace_id.
    probes: list[Json] = field(default_factory=list)
    use: Use = field(default_factory=Use)
    #: What this checkup did: "probes", "review", both or neither. The rest is carried over.
    examined: list[str] = field(default_factory=list)
    next_due: float | None = None

    @property
    def probe_counts(self) -> tuple[int, int]:
        """How many probes passed, and how many ran."""
        states = Counter(probe["state"] for probe in self.probes)
        return states["passed"], states["passed"] + states["failed"]

    @property
    def observed(self) -> bool:
        return bool(self.probe_counts[1] or self.use.judged)

    @property
    def grade(self) -> Grade:
        levels = {symptom.level for symptom in self.symptoms}
        return "red" if "red" in levels else "yellow" if "yellow" in levels else "green" if self.observed else "unknown"

    @property
    def problems(self) -> list[Symptom]:
        """The symptoms that lower the grade, the worst first."""
        return sorted((each for each in self.symptoms if each.level != "note"), key=lambda s: LEVELS.index(s.level))

    @property
    def notes(self) -> list[Symptom]:
        return [each for each in self.symptoms if each.level == "note"]

    @property
    def causes(self) -> list[str]:
        """The kinds of its symptoms; for failing probes, the kinds of their faults too."""
        faults = [fault["say"] for probe in self.probes for fault in probe["faults"]]
        return list(dict.fromkeys([*(each.kind for each in self.problems), *faults, *(n.kind for n in self.notes)]))

    @property
    def high_risk(self) -> bool:
        return any(each.kind.startswith(("credential_", "endpoint_", "package_")) for each in self.symptoms)

    def reasons(self, language: str = "en") -> str:
        passed, ran = self.probe_counts
        sentences = [
            say(phrase("probed", passed=passed, ran=ran), language) if ran else "",
            *(each.reason(language) for each in self.problems),
            say(phrase("used", success=share(self.use.succeeded, self.use.judged)), language)
            if self.use.judged and not self.problems
            else "",
            *(each.reason(language) for each in self.notes),
        ]
        return _joined(sentences, language)

    def advice(self, language: str = "en") -> str:
        return _joined([each.advice(language) for each in self.problems or self.notes], language)


@dataclass(repr=False)
class Checkup(Displayable):
    """The state of every tool and skill. ``to_frame()`` has a row for each, and ``checkup["tool"]`` its card."""

    #: Epoch seconds.
    made_at: float
    cards: list[Card]
    #: The pairs of tools that overlap, as ``wb.overlap()`` gives them.
    overlaps: list[Json] = field(default_factory=list)
    #: The rollouts in force or lately rolled back: id, old, new, stage, reason.
    rollouts: list[Json] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sample: bool = False
    timezone: str = "UTC"
    _widget: Callable[[Checkup], Any] | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        self.cards.sort(key=lambda card: (GRADES.index(card.grade), -card.use.calls, card.tool))

    def __repr__(self) -> str:
        return f"<Checkup: {self.summary}>"

    def __getitem__(self, tool: str) -> Card:
        found = [card for card in self.cards if card.tool == tool]
        found = found or [card for card in self.cards if card.tool.partition(".")[2] == tool]
        if len(found) != 1:
            raise UsageError(f'No single tool "{tool}".{did_you_mean(tool, [card.tool for card in self.cards])}')
        return found[0]

    @property
    def counts(self) -> dict[Grade, int]:
        return {grade: sum(card.grade == grade for card in self.cards) for grade in GRADES}

    @property
    def attention(self) -> list[Card]:
        return [card for card in self.cards if card.problems]

    @property
    def summary(self) -> str:
        if not self.cards:
            return "There are no tools to check"
        if count := len(self.attention):
            skills = sum(card.kind == "skill" for card in self.attention)
            parts = [counted(n, noun) for n, noun in ((count - skills, "tool"), (skills, "skill")) if n]
            return f"{' and '.join(parts)} {'needs' if count == 1 else 'need'} attention"
        return "No tool needs attention" if self.counts["green"] else "Nothing is known about these tools yet"

    @property
    def next_step(self) -> str:
        """How to learn about the tools that have no probes and no calls; empty when there are none."""
        if not self.cards:
            return "A checkup grades the tools of the servers in mcp.json. For an agent's logs, run workbench problems."
        effects = {
            card.tool: each.facts.get("effect")
            for card in self.cards
            for each in card.symptoms
            if each.kind == "no_evidence" and card.kind == "tool"
        }
        reads = [tool for tool, effect in effects.items() if effect == "read"]
        steps = []
        if reads and any(card.probes for card in self.cards):
            named = ", ".join(reads[:5]) + ", …" * (len(reads) > 5)
            steps.append(
                f"{counted(len(reads), 'read tool has', 'read tools have')} no probe: {named}. "
                f"Call {'each' if reads[1:] else 'it'} once with real values, "
                "then run workbench checkup --draft-probes."
            )
        elif reads:
            steps.append(
                "Run workbench checkup --draft-probes, or wb.draft_probes(save=True). "
                f"It tries the {counted(len(reads), 'read tool')} and writes probes from the answers."
            )
        if writes := len(effects) - len(reads):
            steps.append(
                f"{counted(writes, 'tool')} may write, so only real calls can tell: import your agent's logs, "
                'or set effect = "read" in workbench.toml for one that only reads.'
            )
        return " ".join(steps)

    def to_frame(self, language: str = "en") -> pd.DataFrame:
        """A row for each tool and skill, the worst first. ``language`` is "en" or "zh", for reasons and advice."""
        import pandas as pd

        rows = [
            (
                *(card.tool, card.grade, card.reasons(language), card.advice(language), card.causes, card.kind),
                *(card.tier, card.high_risk, "queued" in card.causes, *reversed(card.probe_counts), card.use.calls),
                card.use.succeeded / card.use.judged if card.use.judged else None,
                *(card.use.median_ms, card.use.retries, card.use.corrections, card.use.rated_good, card.use.rated_bad),
            )
            for card in self.cards
        ]
        return pd.DataFrame(rows, columns=list(_COLUMNS)).astype({"success": "float64", "median_ms": "float64"})

    def widget(self) -> Any:
        """The same view, with buttons to rule a probe stale, accept a change or retire a tool."""
        if self._widget is None:
            raise UsageError("A stored checkup cannot act on tools. Run wb.checkup() for one that can.")
        return self._widget(self)

    def to_dict(self) -> Json:
        own = {name: value for name, value in vars(self).items() if name != "_widget"}
        return own | {"cards": [asdict(card) for card in self.cards]}

    @classmethod
    def from_dict(cls, document: Json) -> Checkup:
        cards = [
            Card(**card | {"symptoms": [Symptom(**each) for each in card["symptoms"]], "use": Use(**card["use"])})
            for card in document["cards"]
        ]
        fields: Json = {**document, "cards": cards}
        return cls(**fields)


def _joined(sentences: list[str], language: str) -> str:
    return Words(language).sentences(dict.fromkeys(sentences))
