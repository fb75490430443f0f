// What a threshold on confidence would keep. The kernel sends all 101 outcomes, so the slider waits for nothing.
import { el, watch } from "./dom.js";

const WIDTH = 300, HEIGHT = 72;

function line(points, name, tone) {
  const steps = points.flatMap((point, at) => point[name].share == null ? []
    : [Math.max(0, at - 1), at].map((x) => `${x * WIDTH / 100},${(1 - point[name].share) * HEIGHT}`));
  return `<polyline class="${tone}" points="${steps.join(" ")}"/>`;
}

export function threshold(model, filter, signal) {
  const applied = () => model.get("query").filters?.confidence;
  const slider = el("input", {
    type: "range", min: 0, max: 100, value: Math.round((applied() ?? 0.5) * 100), "aria-label": "Confidence threshold",
    oninput: paint, onchange: () => only.checked && apply(),
  });
  const only = el("input", { type: "checkbox", onchange: apply });
  const value = el("b");
  const chart = el("div", { class: "wb-curves" });
  const tiles = el("div", { class: "wb-tiles", "aria-live": "polite" });

  function apply() {
    filter("confidence", only.checked ? String(slider.value / 100) : "");
  }

  function paint() {
    const points = model.get("thresholds"), at = Number(slider.value), x = at * WIDTH / 100;
    value.textContent = (at / 100).toFixed(2);
    if (!points.length) return;
    chart.innerHTML = `<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" preserveAspectRatio="none" aria-hidden="true">
      ${line(points, "precision", "wb-info")}${line(points, "recall", "wb-warn")}
      <polyline class="wb-neutral" points="${x},0 ${x},${HEIGHT}"/></svg>`;
    if (points[0].precision.share == null) {
      chart.querySelector("svg").replaceChildren();
      chart.append(el("span", { class: "wb-muted" }, "Give some verdicts to see precision and recall."));
    }
    const labels = { precision: ["━ Precision", "wb-info"], recall: ["┅ Recall", "wb-warn"], volume: ["Alert volume", "wb-neutral"] };
    tiles.replaceChildren(...Object.entries(labels).map(([name, [label, tone]]) =>
      el("div", { class: "wb-tile", "data-figure": name },
        el("div", { class: `wb-label ${tone}` }, label),
        el("div", { class: "wb-value" }, points[at][name].text),
        el("div", { class: "wb-muted" }, ...points[at][name].note.split(/(?<=; )/).map((part) => el("span", { class: "wb-whole" }, part))))));
  }

  watch(model, "thresholds", paint, signal);
  watch(model, "query", () => (only.checked = Boolean(applied())), signal);
  return el("div", { class: "wb-threshold" },
    el("div", {},
      el("div", { class: "wb-row wb-spread" },
        el("span", {}, "Alert from a confidence of ", value), el("label", { class: "wb-row" }, only, "Show only these")),
      chart, slider),
    tiles);
}
