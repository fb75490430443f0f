// Above a trace in the dashboard: the way back, and the reviewer's rating (see ui/dashboard/live_dashboard.py).
import { actions } from "./actions.js";
import { el, root, watch } from "./dom.js";

export default {
  render({ model, el: element, signal }) {
    const acts = actions(model, signal);
    const note = el("input", { class: "wb-input", placeholder: "What went well or wrong? (optional)", "aria-label": "Note" });
    const request = () => ({ seen: model.get("state").seen, values: { text: note.value } });
    const buttons = { good: acts.button("✓ Good", request), bad: acts.button("✕ Bad", request) };
    // On a line of its own: beside the buttons, a colleague's rating would push them aside.
    const said = el("div", { class: "wb-muted", "aria-live": "polite" });
    const hint = el("div", { class: "wb-notice wb-warn" });
    const bar = el("div", { class: "wb-rating wb-row" }, acts.button("‹ Dashboard"), note, Object.values(buttons));
    let stored;

    watch(model, "state", (state) => {
      // A running trace is read again every second, which must not take away what is being typed.
      if (state.trace !== stored?.trace || note.value === stored?.note) note.value = state.note ?? "";
      stored = state;
      note.maxLength = state.most;
      for (const [rating, button] of Object.entries(buttons)) {
        button.value = rating;
        button.ariaPressed = String(rating === state.rating);
      }
      said.textContent = state.said;
      hint.textContent = state.hint;
      hint.hidden = !state.hint;
    }, signal);
    root(element).append(bar, said, acts.status, hint);
    // The click that opened the trace may have been far below.
    requestAnimationFrame(() => bar.scrollIntoView({ block: "nearest" }));
  },
};
