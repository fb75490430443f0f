// Rating conversations by keyboard (see ui/problems/reviewer.py).
import { actions, isCommand } from "./actions.js";
import { el, fill, root, watch } from "./dom.js";

const KEYS = "g good · b bad · j, k or a click: the first wrong step · Enter opens it · n note · s skip · u back";

function render({ model, el: element, signal }) {
  const acts = actions(model, signal);
  const header = el("div");
  const page = el("div", { class: "wb-reviewed" });
  const note = el("input", { class: "wb-input", placeholder: "Note (n)", "aria-label": "Note" });
  const frame = el("div", { class: "wb-reviewer", tabindex: 0, "aria-label": "Review conversations" });
  const warning = el("div", { class: "wb-notice wb-warn", role: "alert" });
  let wrong, drawn;

  const steps = () => [...page.querySelectorAll("[data-step]")];
  const placeOf = (step) => [step.dataset.trace, Number(step.dataset.step)];
  const request = () => ({
    seen: model.get("shown").seen,
    values: { text: note.value, wrong: wrong ? placeOf(wrong) : null },
  });

  function point(step) {
    wrong?.classList.remove("wb-wrong");
    wrong = step;
    wrong?.classList.add("wb-wrong");
  }

  function move(by) {
    const all = steps();
    point(all[Math.min(all.indexOf(wrong) + by, all.length - 1)]);
    if (!wrong) return;
    // Only the dialogue scrolls; the notebook stays where it is.
    const offset = wrong.getBoundingClientRect().top - page.getBoundingClientRect().top;
    page.scrollTop += offset - page.clientHeight / 3;
  }

  function paint(shown) {
    // While the pointer is here, the buttons do not rise when colleagues' work shortens the heading.
    header.style.minHeight = frame.matches(":hover") ? `${header.offsetHeight}px` : "";
    fill(header, shown.header ?? "");
    // After a refusal the same conversation comes again, and what was typed for it stays.
    if (drawn === JSON.stringify(shown.seen)) return;
    drawn = JSON.stringify(shown.seen);
    const focused = frame.contains(document.activeElement);
    fill(page, shown.html ?? "");
    page.hidden = note.hidden = !shown.html;
    page.scrollTop = 0;
    note.value = shown.note ?? "";
    point(steps().find((step) => String(placeOf(step)) === String(shown.wrong)));
    if (focused) frame.focus({ preventScroll: true });
  }

  function onKey(event) {
    if (event.target === note && ["Enter", "Escape"].includes(event.key) && !event.isComposing) {
      event.preventDefault();
      return frame.focus({ preventScroll: true });
    }
    if (!isCommand(event)) return;
    const action = model.get("actions").find(({ key }) => key === event.key);
    const own = {
      j: () => move(1),
      k: () => move(-1),
      n: () => note.focus(),
      Escape: () => point(undefined),
      Enter: event.target === frame && (() => wrong?.querySelector("summary")?.click()),
    }[event.key];
    if (!action && !own) return;
    event.preventDefault();
    action ? acts.send(action.label, request()) : own();
  }

  page.addEventListener("click", ({ target }) => {
    const step = target.closest("[data-step]");
    // Opening a call to read it, or selecting its text, is no verdict on it.
    if (step && !target.closest("details") && getSelection().isCollapsed) point(step === wrong ? undefined : step);
  });
  frame.addEventListener("keydown", onKey);
  const buttons = model.get("actions").map(({ label }) => acts.button(label, request));
  frame.append(header, el("div", { class: "wb-buttons wb-row" }, buttons, note), el("div", { class: "wb-muted" }, KEYS), page, warning, acts.status);
  watch(model, "shown", paint, signal);
  watch(model, "warning", (text) => (warning.hidden = !(warning.textContent = text)), signal);
  watch(model, "actions", (offered) => (buttons.at(-1).hidden = !offered.at(-1).enabled), signal);
  root(element).append(frame);
}

export default { render };
