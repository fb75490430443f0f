// The dashboard's filters and figures (see ui/dashboard/).
import { el, fill, root, save, watch } from "./dom.js";
import { steadily } from "./hold.js";

export default {
  render({ model, el: element, signal }) {
    const choose = (name, value) => save(model, "chosen", { ...model.get("chosen"), [name]: value });
    const filters = ["period", "agent", "version", "tool", "origin"].map((name) => el("select", {
      class: "wb-input", name, "aria-label": name[0].toUpperCase() + name.slice(1),
      onchange: ({ target }) => ((aiming = false), choose(name, target.value)),
    }));
    // From a move of the pointer until its click, the person may be aiming at a button, which must then stay.
    let aiming = false, shown;
    const figures = el("div", {
      onpointermove: () => ((aiming = true), paintFigures()),
      onpointerleave: () => ((aiming = false), paintFigures()),
      onclick: ({ target, detail }) => {
        aiming = false;
        if (detail > 1) return;
        const { trace, tool } = target.closest("button")?.dataset ?? {};
        if (trace) model.send({ open: trace });
        else if (tool) choose("tool", tool);
      },
    });

    function paintFigures() {
      if (shown === model.get("html") || (aiming && figures.querySelector("button:hover"))) return;
      steadily(() => fill(figures, (shown = model.get("html"))), figures);
    }

    function paintFilters() {
      for (const select of filters) {
        const choices = model.get("choices")[select.name] ?? [];
        // Replacing the options would close a list that someone has open.
        if (select.dataset.key !== JSON.stringify(choices)) {
          select.dataset.key = JSON.stringify(choices);
          select.replaceChildren(...choices.map(([value, label]) => el("option", { value }, label)));
        }
        select.hidden = choices.length < 2 && select.name !== "tool";
        select.value = model.get("chosen")[select.name];
        select.classList.toggle("wb-active", select.name !== "period" && select.value !== "");
      }
    }

    watch(model, "choices", paintFilters, signal);
    watch(model, "chosen", paintFilters, signal);
    watch(model, "html", paintFigures, signal);
    root(element).append(el("div", { class: "wb-dashboard" }, el("div", { class: "wb-filters wb-row" }, filters), figures));
  },
};
