// The findings explorer: facets above a paged table, with the evidence of the row in focus beside it.
import { el, fill, root, save, watch } from "./dom.js";
import { threshold } from "./finding-threshold.js";
import { pagedTable } from "./paged-table.js";

const KEYS = { c: "confirm", f: "false positive", n: "note", r: "reopen", u: "undo", t: "trace", x: "tick", a: "tick all" };

function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function render({ model, el: element, signal }) {
  const rows = () => model.get("page").rows;
  const current = () => rows().find(({ id }) => id === model.get("cursor")) ?? rows()[0];
  const filters = () => model.get("query").filters ?? {};
  const button = (label, onclick, title) => el("button", { class: "wb-button", onclick, title }, label);
  const ask = (changes) => save(model, "query", { ...model.get("query"), offset: 0, ...changes });
  const filter = (name, value) => ask({ filters: { ...filters(), [name]: value } });
  // Every finding that passes the filters is ticked, and not only this page's.
  let everything = false;
  // The last row of a page that was judged: once the kernel has answered, the cursor goes on from there.
  let passed = null;
  let shown;

  const overview = el("div", {
    onclick: ({ target }) => {
      const { facet, value } = target.closest("[data-facet]")?.dataset ?? {};
      if (facet) filter(facet, filters()[facet] === value ? "" : value);
    },
  });
  const evidence = el("div", { class: "wb-evidence" });
  const note = el("input", { class: "wb-input", placeholder: "Add a note, then Enter", "aria-label": "Note", maxlength: 4000 });
  const undo = button("Undo", () => model.send({ action: "undo" }), "Key: u");
  const reset = button("Clear filters", () => ask({ filters: {}, search: "" }));
  const ticked = el("span", { class: "wb-row" });
  const said = el("span", { role: "status" });
  const traceBody = el("div");
  const trace = el("div", { class: "wb-card wb-neutral wb-trace-of" },
    button("Close", () => save(model, "trace", "")), traceBody);
  // The table's buttons and keys come here first, so that the cursor moves on without waiting for the kernel.
  const table = pagedTable({
    ...Object.fromEntries(["get", "set", "on", "off", "save_changes"].map((name) => [name, model[name].bind(model)])),
    send: ({ action }) => act(action),
  }, signal);

  function focusRow(id = current()?.id) {
    const row = [...table.querySelectorAll("tr[data-id]")].find((each) => each.dataset.id === id);
    (row ?? table.querySelector(".wb-paged")).focus({ preventScroll: true });
  }

  function act(action) {
    const selected = model.get("selected"), row = current(), text = note.value.trim();
    if (!row) return;
    model.send({ action, ids: selected.length ? selected : [row.id], all: everything, note: action === "note" ? text : text || null });
    note.value = "";
    const moves = ["confirmed", "false_positive"].includes(action) && !selected.length;
    const next = rows()[rows().indexOf(row) + 1];
    if (moves && !next) passed = { id: row.id, index: rows().length - 1 };
    focusRow(moves && next ? next.id : row.id);
  }

  function tickAll(on = !everything) {
    everything = on;
    save(model, "selected", on ? rows().map(({ id }) => id) : []);
    paintTicked();
  }

  function openTrace() {
    if (current()) model.send({ action: "trace", ids: [current().id] });
  }

  function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const typing = event.target.matches("input:not([type=checkbox]), select");
    const keys = event.target === note ? { Enter: () => act("note"), Escape: () => ((note.value = ""), focusRow()) }
      : typing ? {}
      : {
        c: () => act("confirmed"), f: () => act("false_positive"), r: () => act("clear"), n: () => note.focus(),
        u: () => undo.click(), t: openTrace, a: () => tickAll(),
      };
    if (!keys[event.key]) return;
    event.preventDefault();
    event.stopPropagation();
    keys[event.key]();
  }

  function paintEvidence() {
    const row = current();
    if (shown === row?.detail) return;
    fill(evidence, (shown = row?.detail) ?? "");
    evidence.scrollTop = 0;
  }

  function paintTicked() {
    const count = model.get("selected").length, { total } = model.get("page");
    everything &&= count > 0 && count === rows().length;
    const all = total.toLocaleString("en");
    ticked.replaceChildren(...[
      count > 0 && el("b", {}, everything ? `All ${all} ticked` : `${count} ticked`),
      count > 0 && !everything && total > count && button(`Tick all ${all}`, () => tickAll(true), "Key: a"),
    ].filter(Boolean));
    model.get("everything") === everything || save(model, "everything", everything);
  }

  function paintOutcome({ text = "", failed, undo: possible, show = [] }) {
    said.textContent = text;
    said.className = failed ? "wb-toned wb-bad" : "wb-muted";
    undo.disabled = !possible;
    if (show.length && rows().some(({ id }) => id === show[0])) focusRow(show[0]);
    if (!passed || failed) return;
    const { id, index } = passed, { offset, size, total } = model.get("page");
    passed = null;
    if (!rows().some((row) => row.id === id)) focusRow(rows()[Math.min(index, rows().length - 1)]?.id);
    else if (offset + size < total) ask({ offset: offset + size });
  }

  watch(model, "overview", (html) => {
    const focused = overview.contains(document.activeElement);
    fill(overview, html || '<div class="wb-counting wb-muted">Counting…</div>');
    if (focused) focusRow();
  }, signal);
  watch(model, "query", ({ search }) => (reset.hidden = !search && !Object.values(filters()).some(Boolean)), signal);
  for (const trait of ["page", "cursor"]) watch(model, trait, paintEvidence, signal);
  for (const trait of ["page", "selected"]) watch(model, trait, paintTicked, signal);
  watch(model, "outcome", paintOutcome, signal);
  watch(model, "trace", (html) => {
    trace.hidden = !html;
    fill(traceBody, html);
    if (html) trace.scrollIntoView({ block: "nearest" });
  }, signal);
  const onMessage = (message, buffers) => message.download && download(message.download, buffers[0]);
  model.on("msg:custom", onMessage);
  signal.addEventListener("abort", () => model.off("msg:custom", onMessage));

  const saveAs = (label, suffix) => button(label, () => model.send({ action: "download", suffix }), `Download as ${label}`);
  const whole = el("div", { class: "wb-findings" },
    overview,
    el("div", { class: "wb-review" }, table,
      el("div", { class: "wb-frame wb-pane" },
        el("div", { class: "wb-toolbar wb-row" }, note, button("Open trace", openTrace, "Key: t")), evidence)),
    el("div", { class: "wb-row wb-spread" },
      el("span", { class: "wb-row" }, undo, reset, ticked, said),
      el("span", { class: "wb-row" }, button("Refresh", () => model.send({ action: "refresh" })),
        saveAs("CSV", ".csv"), saveAs("Excel", ".xlsx"), saveAs("Markdown", ".md"))),
    el("div", { class: "wb-keys wb-muted" }, el("span", {}, el("kbd", {}, "↑↓"), " move"),
      Object.entries(KEYS).map(([key, meaning]) => el("span", {}, el("kbd", {}, key), ` ${meaning}`))),
    trace,
    threshold(model, filter, signal));
  whole.addEventListener("keydown", onKey, true);
  root(element).append(whole);
}

export default { render };
