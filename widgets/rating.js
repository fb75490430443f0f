// Above a trace in the dashboard: the way back, and the reviewer's rating (see ui/dashboard.py).
import { el, root, watch } from "./dom.js";

export default {
  render({ model, el: element, signal }) {
    const back = el("button", { class: "wb-button", onclick: () => model.send({ open: "" }) }, "‹ Dashboard");
    const note = el("input", { class: "wb-input", placeholder: "What went well or wrong? (optional)", "aria-label": "Note" });
    const buttons = [["good", "✓ Good"], ["bad", "✕ Bad"]].map(([rating, label]) => el("button", {
      class: "wb-button", value: rating,
      onclick: () => model.send({ trace: model.get("state").trace, rating, note: note.value }),
    }, label));
    const said = el("span", { class: "wb-muted", "aria-live": "polite" });
    const hint = el("div", { class: "wb-notice wb-warn" });
    const bar = el("div", { class: "wb-rating wb-row" }, back, note, buttons, said);

    watch(model, "state", (state) => {
      note.value = state.note;
      note.maxLength = state.most;
      for (const button of buttons) button.ariaPressed = String(button.value === state.rating);
      said.textContent = state.rating ? `Rated ${state.rating}` : "Not rated";
      hint.textContent = state.hint;
      hint.hidden = !state.hint;
    }, signal);
    root(element).append(bar, hint);
    // The click that opened the trace may have been far below.
    requestAnimationFrame(() => bar.scrollIntoView({ block: "nearest" }));
  },
};
