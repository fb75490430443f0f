"""One finding: its row in a table, and its evidence."""

import re
from collections.abc import Sequence
from datetime import datetime, tzinfo
from math import isfinite

from workbench.core.finding import GONE, Finding, excerpt, state_of
from workbench.core.jsontext import Json
from workbench.core.opinions import Change, Opinions
from workbench.ui import kit
from workbench.ui.kit import Cell, Column, Markup, el, join
from workbench.ui.traces import trace_view

COLUMNS = (
    Column("severity", "Severity", "116px"),
    Column("summary", "Finding"),
    Column("confidence", "Conf.", "56px", number=True),
    Column("state", "State", "148px"),
)
STATE_NAMES = {
    "to_review": "To review",
    "unreviewed": "Unreviewed",
    "disputed": "Disputed",
    "confirmed": "Confirmed",
    "false_positive": "False positive",
    "gone": GONE.capitalize(),
}
_MOST_PIECES = 20
_MOST_CHANGES = 6
_MAX_IMAGE_CHARS = 400_000
#: An address is never loaded, and SVG may hold a script.
_IMAGE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")


def words(name: str) -> str:
    return name.replace("_", " ")


def cells(finding: Finding) -> list[object]:
    title = el("div", el("b", kit.shorten(finding.subject, 60)), " ", kit.muted(kit.shorten(words(finding.kind), 40)))
    return [
        kit.status(finding.severity),
        join(title, el("div", kit.shorten(finding.summary, 200))),
        Cell(f"{finding.confidence:.2f}", finding.confidence),
        _state(finding),
    ]


def card(finding: Finding, zone: tzinfo, history: Sequence[Change] = (), *, blind: bool = False) -> Markup:
    title = kit.headline(
        f"{kit.shorten(finding.subject, 120)}: {words(finding.kind)}",
        kit.shorten(finding.source, 60),
        f"{finding.tool}, trace {finding.trace_id[:8]}",
        badges=trace_view.origin_badge(finding.origin),
    )
    pieces = [_piece(group) for group in _grouped(finding.evidence[:_MOST_PIECES])]
    if len(finding.evidence) > _MOST_PIECES:
        pieces.append(kit.muted(f"{len(finding.evidence) - _MOST_PIECES:,} more pieces of evidence are in the trace."))
    changes = [
        el("div", kit.muted(_when(each.at, zone), " ", each.person, ": "), _change(each))
        for each in reversed(history[-_MOST_CHANGES:])
    ]
    return el(
        "div",
        title,
        el("div", _sightings(finding, zone), cls="wb-muted"),
        kit.prose(finding.summary[:2000]),
        _opinions(finding, Opinions() if blind else Opinions.of(history)),
        pieces,
        el("div", el("div", "History", cls="wb-label"), changes, cls="wb-piece") if changes else None,
        cls="wb-finding",
    )


def _opinions(finding: Finding, said: Opinions) -> Markup:
    """Who gave which verdict, each with their note; and the finding's note, if it is none of those."""
    notes = {person: said.notes.get(person, "") for person in said.standing}
    lines = [
        el(
            "div",
            el("b", person or "Someone"),
            " settled it: " if person == said.settled_by else ": ",
            STATE_NAMES[verdict].lower(),
            notes[person] and f", “{notes[person]}”",
        )
        for person, verdict in said.standing.items()
    ]
    if finding.note and finding.note not in notes.values():
        author = next((person for person, note in said.notes.items() if note == finding.note), "")
        lines.append(el("div", author and el("b", f"{author}'s note"), kit.prose(finding.note)))
    if said.disputed:
        return kit.notice(el("div", "People disagree, so it has no verdict until that is settled."), lines, tone="bad")
    return kit.notice(lines, tone="neutral") if lines else Markup()


def _state(finding: Finding) -> Markup:
    state = state_of(finding.verdict, finding.needs_review, finding.disputed)
    tones: dict[str, kit.Tone] = {"to_review": "warn", "confirmed": "good", "disputed": "bad"}
    shown = kit.muted("–") if state == "unreviewed" else kit.badge(STATE_NAMES[state], tones.get(state, "neutral"))
    if finding.gone_at is not None:
        shown = join(
            shown if finding.verdict or finding.disputed else None, el("div", STATE_NAMES["gone"], cls="wb-muted")
        )
    # One line whatever it holds, so that a colleague's verdict does not make the row taller.
    about = " · ".join(filter(None, [finding.verdict_by, kit.shorten(finding.note, 40)]))
    return join(shown, about and el("div", about, cls="wb-muted wb-state", title=about))


def _sightings(finding: Finding, zone: tzinfo) -> str:
    first, last = _when(finding.created_at, zone), _when(finding.last_seen, zone)
    again = f"Seen {finding.times_seen:,} times: first {first}, last {last}."
    gone = "" if finding.gone_at is None else f" {STATE_NAMES['gone']} since {_when(finding.gone_at, zone)}."
    return (again if finding.times_seen > 1 else f"Seen once, {first}.") + gone


def _change(change: Change) -> str:
    verdict = STATE_NAMES[change.verdict].lower() if change.verdict else "no verdict"
    did = {"settle": f"settled as {verdict}", "undo": f"undone, back to {verdict}", "note": "note"}
    said = did.get(change.deed, verdict)
    return f"{said}, “{kit.shorten(change.new_note, 80)}”" if change.new_note else said


def _when(seconds: float, zone: tzinfo) -> str:
    return f"{datetime.fromtimestamp(seconds, zone):%Y-%m-%d %H:%M}"


def _grouped(evidence: list[Json]) -> list[list[Json]]:
    """Matches in one short text are shown together, in one copy of it."""
    groups: dict[object, list[Json]] = {}
    for position, piece in enumerate(evidence):
        parts = excerpt(piece)
        whole = parts[1] and "".join(parts) == piece["text"] and not {"image", "data"} & piece.keys()
        groups.setdefault(piece["text"] if whole else position, []).append(piece)
    return list(groups.values())


def _piece(group: list[Json]) -> Markup:
    piece = group[0]
    labels = ", ".join(dict.fromkeys(str(each["label"]) for each in group if each.get("label")))
    steps = ", ".join(dict.fromkeys(str(each["step"]) for each in group if each.get("step")))
    return el(
        "div",
        el("div", kit.shorten(labels, 120), steps and f" · step {steps}", cls="wb-label"),
        el("div", _marked(group), cls="wb-prose wb-quote") if piece.get("text") else None,
        _picture(piece) if piece.get("image") else None,
        _data(piece["data"]) if piece.get("data") is not None else None,
        cls="wb-piece",
    )


def _marked(group: list[Json]) -> Markup:
    if len(group) == 1:
        before, match, after = excerpt(group[0])
        return join(before, el("mark", match) if match else None, after)
    text, parts, done = group[0]["text"], list[object](), 0
    for piece in sorted(group, key=lambda each: each["offset"]):
        start, end = max(done, piece["offset"]), piece["offset"] + piece["length"]
        if start < end:
            parts += [text[done:start], el("mark", text[start:end], title=piece.get("label"))]
            done = end
    return join(parts, text[done:])


def _data(data: object) -> Markup:
    if isinstance(data, dict) and len(data) <= 12 and not any(isinstance(v, dict | list) for v in data.values()):
        return kit.facts({words(name): kit.shorten(str(value), 300) for name, value in data.items()})
    if isinstance(data, list) and data and all(isinstance(row, dict) and len(row) <= 6 for row in data):
        return kit.table(data, most=20)
    return kit.value_view(data, scale=0.2)


def _picture(piece: Json) -> Markup:
    source = str(piece["image"])
    if len(source) > _MAX_IMAGE_CHARS or not _IMAGE.fullmatch(source):
        return kit.muted("An image that is not shown: it must be a PNG, JPEG, GIF or WebP data URI of up to 300 KB.")
    image = el("img", src=source, alt=str(piece.get("name") or piece.get("label") or "Evidence"))
    return el("div", el("div", image, _box(piece.get("box")), cls="wb-picture"), cls="wb-scroll")


def _box(box: object) -> Markup | None:
    """The picture is shown at its own size, so that the box needs no script to find its place."""
    if not (isinstance(box, list) and len(box) == 4 and all(isinstance(n, int | float) and isfinite(n) for n in box)):
        return None
    place = ";".join(f"{side}:{n:g}px" for side, n in zip(("left", "top", "width", "height"), box, strict=True))
    return el("span", cls="wb-box", style=place)
