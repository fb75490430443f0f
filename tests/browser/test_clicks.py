"""Every button that acts is double-clicked, with the kernel idle and busy, and acts once on what was shown.

``TABLE`` has the buttons of each source file that makes an ``Action``. A button that it lacks fails a test.
"""

import ast
from collections.abc import Callable
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import expect

import workbench

SOURCE = Path(workbench.__file__).parent
SETUP = f"""
import sys
sys.path.insert(0, {str(Path(__file__).parents[2])!r})
from tests.browser.screens import Screens
k = Screens()
wb = k.wb
"""
# The moment that a card goes, whichever Approve button is left is clicked, as by the slow half of a double click.
CLICK_THE_NEXT = """host => new MutationObserver((_, observer) => {
    const left = host.querySelectorAll("[data-action=Approve]");
    if (left.length === 1) (left[0].click(), observer.disconnect());
}).observe(host, { childList: true, subtree: true })"""


@dataclass
class Button:
    label: str
    #: An expression in the kernel, which one click changes ``by`` this much.
    count: str = "0"
    by: int = 1
    #: Run before each double click, with the desk and 0 or 1.
    before: Callable = lambda desk, turn: None
    #: The button of the question that it asks first.
    yes: str | None = None
    download: bool = False


@dataclass
class Key:
    """An action that has no button."""

    label: str


def steps(*each):
    return lambda desk, turn: [step(desk, turn) for step in each]


def show(*screens):
    return lambda desk, turn: desk.show(screens[turn % len(screens)])


def first(step):
    return lambda desk, turn: turn or step(desk, turn)


def row(text=None):
    return lambda desk, turn: desk.view.locator("tbody tr[data-id]", has_text=text).first.locator("td").last.click()


def fill(label, *texts):
    return lambda desk, turn: desk.view.get_by_label(label).fill(texts[turn % len(texts)])


def click(label):
    return lambda desk, turn: desk.hammer(desk.button(label), busy=False)


def choose(*tools):
    def step(desk, turn):
        chooser = desk.view.get_by_label("Tool", exact=True)
        chooser.select_option(label=chooser.locator("option", has_text=tools[turn % len(tools)]).inner_text())

    return step


def open_tool(name):
    def step(desk, turn):
        desk.view.get_by_role("option", name=name).click()
        expect(desk.view.locator(".wb-tool .wb-title")).to_have_text(f"kit.{name}")

    return step


def tick_two(desk, turn):
    for box in desk.view.locator("tbody input[type=checkbox]").all()[:2]:
        box.check()


def labelling(screen, waiting):
    name_a_tool = first(fill("Correct to", "kit.wipe"))
    left = f"k.in_state({waiting!r})"
    return [
        Button("Confirm", left, -1, steps(first(show(screen)), row(waiting))),
        Button("Correct", left, -1, steps(name_a_tool, row(waiting))),
        Button("No tool", left, -1, row(waiting)),
        Button("Undo", left, 1, row("confirmed")),
    ]


PAY, BOOK = "('kit.pay', {'to': 'kim'})", "('inn.book', {})"
#: A run that waits for a click, and one that has been stored as waiting.
PAYING, LEFT_WAITING = f"k.run({PAY})", f"k.run({PAY}, attended=False)"
ASKED = steps(show(f"k.run({BOOK})"), click("Approve"))
MOVES = "len(k.moving.to_frame())"
DISPUTES = "int(wb.findings().disputed.sum())"
TABLE = {
    "ui/widgets/prompts.py": [
        *(Button("Approve", "k.calls('kit.pay')", before=show(run)) for run in (PAYING, LEFT_WAITING)),
        Button("Reject", "k.calls('kit.pay', error_kind='rejected')", before=show(LEFT_WAITING, PAYING)),
        Button("Send", "k.calls('inn.book', status='ok')", before=steps(ASKED, fill("name", "Kim"))),
        Button("Decline", "k.calls('inn.book')", before=ASKED),
    ],
    "ui/traces/run_panel.py": [
        Button("Stop", "k.runs('stopped')", before=show(run))
        for run in ("k.run(('inn.sleep', {'seconds': 600}))", LEFT_WAITING)
    ],
    "ui/tools/explorer.py": [
        Button("Call", "k.calls('kit.pay')", before=first(steps(show("wb.explore_tools('kit')"), open_tool("pay")))),
        Button("Call", "k.calls('kit.wipe')", before=first(open_tool("wipe")), yes="Yes, call it"),
    ],
    "ui/health/panels.py": [
        Button("Advance", MOVES, before=first(show("k.rollout()"))),
        Button("Rehearse rollback", MOVES),
        Button("Refresh"),
        Button("Roll back", MOVES, before=lambda desk, turn: turn and desk.show("k.rollout()")),
        Button("Restore", MOVES, before=show("k.rollout('tax')")),
        Button("The probe is stale", before=first(steps(show("k.checkup()"), choose("shop.stock")))),
        Button("Accept the change"),
        Button("Retire", "len(wb.rollouts())", before=choose("shop.weight", "shop.coupon")),
    ],
    "ui/evals/labeller.py": labelling("k.labeller()", "to label"),
    "ui/evals/draft_table.py": [
        *labelling("k.drafts()", "to confirm"),
        Button("Drop", "k.in_state('dropped')", before=row("to confirm")),
    ],
    "ui/findings/finding_explorer.py": [
        Button("Confirm", "k.judged('confirmed')", before=first(show("k.findings()"))),
        Button("False positive", "k.judged('false_positive')"),
        Button("Undo", "k.judged('false_positive')", -1),
        *(Button(label, download=True) for label in ("CSV", "Excel", "Markdown")),
        *map(Button, ("Refresh", "Open trace")),
        *map(Key, ("Reopen", "Note")),
        Button("Settle as confirmed", DISPUTES, -1, steps(first(show("k.disputes()")), row("Disputed"))),
        Button("Settle as false positive", DISPUTES, -1, row("Disputed")),
        Button("More", "len(k.shown.to_frame())", 10, first(show("k.findings('slip', 40, queue=True)"))),
    ],
    "ui/problems/problem_explorer.py": [
        Button("Fixed", "k.marks()", before=steps(first(show("k.problems()")), row("open"))),
        Button("Reopen", "k.marks()", before=row("fixed")),
        Button("Ignore", "k.marks()", before=row("open")),
        *(Button(label, "k.marks()", before=fill("A note", "Old")) for label in ("Add note", "Rename")),
        *map(Button, ("Make cases", "Refresh")),
        Button("Bug report", before=first(click("Bug report")), yes="Replace"),
        Button("Merge", "len(k.shown.to_frame())", -1, tick_two, yes="Merge"),
    ],
    "ui/problems/reviewer.py": [
        Button("Good", "k.ratings()", before=first(show("k.reviewer()"))),
        Button("Bad", "k.ratings()"),
        Button("Skip", "k.shown._review.place"),
        Button("Back", "k.shown._review.place", -1),
        Button("More", "len(k.shown._review.handed)", before=show(*(f"k.emptied_reviewer('{n}')" for n in "ab"))),
    ],
    "ui/dashboard/live_dashboard.py": [
        Button(
            "✓ Good",
            "k.ratings()",
            before=steps(first(steps(show("k.dashboard()"), row())), fill("Note", "Quick", "Kind")),
        ),
        Button("✕ Bad", "k.ratings()", before=fill("Note", "Slow", "Rude")),
        Button("‹ Dashboard", before=lambda desk, turn: turn and row()(desk, turn)),
    ],
}


def action_calls(path):
    """The lines of each ``Action(...)`` in a source file."""
    text = path.read_text("utf-8")
    calls = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Call)) if "Action" in text else ()
    named = (call for call in calls if ast.unparse(call.func).rpartition(".")[2] == "Action")
    return [range(call.lineno, call.end_lineno + 1) for call in named]


class Desk:
    """A notebook that shows one widget at a time."""

    def __init__(self, notebook):
        self.notebook, self.lab, self.folder = notebook, notebook.lab, notebook.path.parent
        self.view, self.value = notebook.widget(1), notebook.evaluate

    def show(self, screen):
        self.value(f"k.choose({screen!r})")
        self.notebook.run(1)

    def button(self, label):
        return self.view.locator(f'button[data-action="{label}"]:not([role=alertdialog] *)').filter(visible=True)

    @contextmanager
    def busy(self):
        self.notebook.send("k.block()")
        self.lab.until((self.folder / "busy").exists)
        try:
            yield
        finally:
            (self.folder / "busy").unlink()

    def hammer(self, button, *, busy, count="0"):
        """A double click; while the kernel is busy, two more. Gives the clicks that came, and the count before."""
        expect(button).to_be_enabled()
        # Once the kernel has answered this, it has drawn all that it was asked to, and no further rest will begin.
        _, before = self.value(f"[k.clicks(), {count}]")
        with self.busy() if busy else nullcontext():
            pressed = button.element_handle()
            pressed.dblclick()
            if busy:
                expect(self.view.locator(".wb-reply", has_text="Waiting for the kernel")).to_be_visible()
                pressed.evaluate("button => (button.click(), button.click())")
        expect(self.view.locator("[aria-busy=true]")).to_have_count(0)
        return self.value("k.clicks()"), before

    def try_out(self, each, turn):
        each.before(self, turn)
        once, button, downloads = [[each.label, None]], self.button(each.label), []
        self.lab.page.on("download", note := lambda download: downloads.append(download))
        clicks, count = self.hammer(button, busy=turn, count=each.count)
        assert clicks == once
        if each.yes:
            yes = self.view.get_by_role("alertdialog").get_by_role("button", name=each.yes)
            assert yes.bounding_box()["y"] > button.bounding_box()["y"] + button.bounding_box()["height"]
            assert self.hammer(yes, busy=turn, count=each.count) == (once, count)
        if each.count != "0":
            self.notebook.expect_value(each.count, count + each.by)
        self.lab.until(lambda: len(downloads) == each.download)
        self.lab.page.remove_listener("download", note)


@pytest.fixture(scope="module")
def desk(lab_server):
    notebook = lab_server.new(SETUP, "k.show()").run(0)
    yield Desk(notebook)
    errors = list(lab_server.errors)
    notebook.evaluate("k.close()")
    lab_server.reset()
    assert errors == []


def test_the_table_has_every_file_that_makes_an_action():
    assert {path.relative_to(SOURCE).as_posix() for path in SOURCE.rglob("*.py") if action_calls(path)} == set(TABLE)


@pytest.mark.parametrize("file", TABLE)
def test_each_button_acts_once(desk, file):
    with desk.lab.short_rests():
        for each in TABLE[file]:
            for turn in (0, 1) if isinstance(each, Button) else ():
                try:
                    desk.try_out(each, turn)
                except Exception as error:
                    error.add_note(f"At {each.label}, with the kernel {'busy' if turn else 'idle'}.")
                    raise
    made = desk.value(f"[made[1:] for made in k.made if made[0].endswith({file!r})]")
    assert {label for _, label in made} == {each.label for each in TABLE[file]}
    assert [lines for lines in action_calls(SOURCE / file) if not any(line in lines for line, _ in made)] == []


def test_approving_one_of_two_cards_leaves_the_other_waiting(desk):
    desk.show("k.run(('kit.pay', {'to': 'ann'}), ('kit.pay', {'to': 'bob'}))")
    cards = desk.view.locator(".wb-card", has_text="needs your approval")
    expect(desk.button("Approve")).to_have_count(2)
    desk.view.evaluate(CLICK_THE_NEXT)
    cards.filter(has_text="ann").get_by_role("button", name="Approve").dblclick()
    expect(cards).to_have_count(1)
    cards.filter(has_text="bob").get_by_role("button", name="Reject").dblclick()
    kinds = "{step.arguments['to']: step.error_kind for step in k.shown.trace.steps if step.arguments}"
    desk.notebook.expect_value(f"k.running.done() and {kinds}", {"ann": None, "bob": "rejected"})


def test_neither_tool_is_called_when_the_list_has_moved_on_and_the_form_has_not(desk):
    desk.show("wb.explore_tools('kit')")
    open_tool("wipe")(desk, 0)
    calls = desk.value(counted := "[k.calls('kit.wipe'), k.calls('kit.pay')]")
    with desk.busy():
        desk.view.get_by_role("option", name="pay").click()
        desk.button("Call").click()
    expect(desk.view.get_by_role("status")).to_contain_text("Nothing was done")
    assert desk.value(counted) == calls
