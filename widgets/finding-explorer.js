// The findings explorer: facets above a paged table, with the evidence of the row in focus beside it.
import { isCommand } from "./actions.js";
import { el, fill, root, save, watch } from "./dom.js";
import { threshold } from "./finding-threshold.js";
import { steadily } from "./hold.js";
import { pagedTable } from "./paged-table.js";

const KEYS = { c: "confirm", f: "false positive", n: "note", r: "reopen", u: "undo", t: "trace", x: "tick", a: "tick all" };
const SETTLE = ["Settle as confirmed", "Settle as false positive"];

function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function render({ model, el: element, signal }) {
  const rows = () => table.page().rows;
  // In a queue, nothing may tell of another person's verdict.
  const blind = model.get("blind");
  const filters = () => model.get("query").filters ?? {};
  const button = (label, onclick, title) => el("button", { class: "wb-button", onclick, title }, label);
  const filter = (name, value) => table.ask({ filters: { ...filters(), [name]: value } });
  // Every finding that passes the filters is ticked, and not only this page's.
  let everything = false;
  let shown, shownId, counted;
  // What is being typed, with the request that would save it for the findings that it was typed for.
  let draft = null;
  // Notes that could not be saved, by finding. Each is in the field again when its finding is.
  const unsaved = new Map();

  const whole = el("div", { class: `wb-findings${blind ? " wb-blind" : ""}`, tabindex: -1 });
  const table = pagedTable(model, signal, { amend, area: whole, busy: () => draft !== null });
  const { acts } = table;
  const current = () => table.current() ?? rows()[0];
  const target = () => (model.get("selected").length ? model.get("selected") : [current()?.id]).join();

  const overview = el("div", {
    onclick: ({ target, detail }) => {
      const { facet, value } = target.closest("[data-facet]")?.dataset ?? {};
      if (facet && detail < 2) filter(facet, filters()[facet] === value ? "" : value);
    },
  });
  const evidence = el("div", { class: "wb-evidence" });
  const note = el("input", {
    class: "wb-input", placeholder: "Add a note, then Enter", "aria-label": "Note", maxlength: 4000, oninput: onTyping,
  });
  const settling = el("div", { class: "wb-toolbar wb-row", hidden: true },
    blind ? null : SETTLE.map((label) => acts.button(label, () => table.request(label))));
  const reset = button("Clear filters", () => (table.focus(), table.ask({ filters: {}, search: "" })));
  const ticked = el("span", { class: "wb-row" });
  const traceBody = el("div");
  const trace = el("div", { class: "wb-card wb-neutral wb-trace-of" },
    button("Close", () => (focusRow(), save(model, "trace", ""))), traceBody);

  function focusRow(id = current()?.id) {
    table.focus(id);
  }

  /** The first row's evidence is shown before any row has had the focus, so it is the one meant. */
  function takeCursor() {
    if (current() && !table.current()) save(model, "cursor", current().id);
  }

  function onTyping() {
    // A colleague's note may arrive while this one is typed, and is then not replaced unread.
    const was = draft?.target === target() ? draft.was : model.get("selected").length ? undefined : current()?.note;
    const text = note.value.trim();
    takeCursor();
    draft = null;
    if (current() && text !== (was ?? "")) draft = { target: target(), text, was, request: table.request("Note") };
  }

  function withDraft(request) {
    if (!draft) return request;
    const { target, text, was } = draft;
    return {
      ...request,
      values: { ...request.values, note: text, was },
      sent: () => ((draft = null), unsaved.set(target, text), request.sent?.()),
      answered(answer) {
        if (!answer.failed && unsaved.get(target) === text) unsaved.delete(target);
        request.answered?.(answer);
        paintNote();
        if (answer.failed && unsaved.has(target)) onTyping();
      },
    };
  }

  function amend(request) {
    return withDraft(everything ? { ...request, values: { all: table.page().total } } : request);
  }

  function saveNote() {
    if (draft) acts.send("Note", withDraft({ seen: draft.request.seen, values: draft.request.values }));
  }

  // A note is saved when its finding is left, so that it can neither be lost nor land on the next one.
  function paintNote() {
    if (draft?.target === target()) return;
    saveNote();
    draft = null;
    const text = unsaved.get(target()) ?? (model.get("selected").length ? "" : current()?.note ?? "");
    if (note.value.trim() !== text || document.activeElement !== note) note.value = text;
  }

  function tickAll(on = !everything) {
    everything = on && rows().length > 0;
    save(model, "selected", on ? rows().map(({ id }) => id) : []);
    paintTicked();
  }

  const traceRequest = () => current() && { seen: { [current().id]: current().state } };
  const undoRequest = () => ({ answered: ({ failed }) => failed || focusRow(model.get("restored")) });

  function onKey(event) {
    const keys = event.target === note && !event.isComposing ? {
      Enter: () => (onTyping(), saveNote(), focusRow()),
      Escape: () => ((draft = null), unsaved.delete(target()), paintNote(), focusRow()),
    } : !isCommand(event) ? {} : {
      n: () => note.focus(), a: () => tickAll(),
      u: () => acts.send("Undo", undoRequest()), t: () => acts.send("Open trace", traceRequest()),
    };
    if (!keys[event.key]) return;
    event.preventDefault();
    event.stopPropagation();
    keys[event.key]();
  }

  function paintEvidence() {
    const row = current();
    if (settling.hidden && row?.disputed) acts.rest();
    // Left to itself, the focus would fall from the hidden button to the page.
    if (!row?.disputed && settling.contains(document.activeElement)) queueMicrotask(focusRow);
    settling.hidden = !row?.disputed;
    if (shown === row?.detail) return;
    const top = shownId === (shownId = row?.id) ? evidence.scrollTop : 0;
    fill(evidence, (shown = row?.detail) ?? "");
    evidence.scrollTop = top;
  }

  function paintTicked() {
    const count = model.get("selected").length, { total } = table.page();
    const all = total.toLocaleString("en");
    ticked.replaceChildren(...[
      everything && el("b", {}, `All ${all} ticked`),
      count > 0 && !everything && total > count && button(`Tick all ${all}`, () => tickAll(true), "Key: a"),
    ].filter(Boolean));
    model.get("everything") === everything || save(model, "everything", everything);
  }

  watch(model, "overview", (html) => {
    const focused = overview.contains(document.activeElement);
    steadily(() => fill(overview, html || '<div class="wb-counting wb-muted">Counting…</div>'), overview);
    if (focused) focusRow();
  }, signal);
  watch(model, "query", ({ search }) => (reset.hidden = !search && !Object.values(filters()).some(Boolean)), signal);
  watch(model, "cursor", paintEvidence, signal);
  for (const trait of ["cursor", "selected"]) watch(model, trait, paintNote, signal);
  table.onPage(() => {
    paintEvidence();
    paintNote();
    // "All" meant those that the person knew of. When others change their number, only this page stays ticked.
    if (counted !== (counted = table.page().total) && table.page().unasked) everything = false;
    everything ? tickAll(true) : paintTicked();
  });
  watch(model, "selected", (ids) => {
    everything &&= ids.length === rows().length;
    paintTicked();
  }, signal);
  watch(model, "trace", (html) => {
    trace.hidden = !html;
    fill(traceBody, html);
    if (html) trace.scrollIntoView({ block: "nearest" });
  }, signal);
  const onMessage = (message, buffers) => message.download && download(message.download, buffers[0]);
  model.on("msg:custom", onMessage);
  signal.addEventListener("abort", () => model.off("msg:custom", onMessage));

  whole.append(
    overview,
    el("div", { class: "wb-review" }, table.element,
      el("div", { class: "wb-frame wb-pane" },
        el("div", { class: "wb-toolbar wb-row" }, note, acts.button("Open trace", traceRequest)), settling, evidence)),
    el("div", { class: "wb-row wb-spread" },
      el("span", { class: "wb-row" }, acts.button("Undo", undoRequest), reset, ticked, acts.status),
      el("span", { class: "wb-row" }, (blind ? ["More"] : ["Refresh", "CSV", "Excel", "Markdown"]).map((label) => acts.button(label)))),
    el("div", { class: "wb-keys wb-muted" }, el("span", {}, el("kbd", {}, "↑↓"), " move"),
      Object.entries(KEYS).map(([key, meaning]) => el("span", {}, el("kbd", {}, key), ` ${meaning}`))),
    trace,
    blind ? "" : threshold(model, filter, signal));
  whole.addEventListener("keydown", onKey, true);
  // The table's keys work from the evidence and the charts too.
  whole.addEventListener("keydown", table.onKey);
  for (const type of ["keydown", "click"]) whole.addEventListener(type, takeCursor, true);
  root(element).append(whole);
}

export default { render };
