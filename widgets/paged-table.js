// A table whose rows stay in the kernel: it sends a query, and paints the page that comes back (see ui/widgets/paged.py).
import { actions, isCommand, isField } from "./actions.js";
import { debounce, el, fill, refill, root, save, watch } from "./dom.js";
import { holding, steadily } from "./hold.js";

const number = (value) => value.toLocaleString("en");

/**
 * For the widget around the table: `amend(request)` adds to what an action sends, and the rows keep their places while
 * the person is in `area`, or `busy()`.
 */
export function pagedTable(model, signal, { amend = (request) => request, area, busy = () => false } = {}) {
  let shown = model.get("page");
  const query = () => model.get("query");
  const page = () => shown;
  const ask = (changes) => save(model, "query", { ...query(), offset: 0, ...changes });
  const selectable = model.get("actions").length > 0;
  const painted = new Map();
  const acts = actions(model, signal);
  // A ticked row keeps the state that it was last drawn with, also when its page is turned.
  const states = new Map();
  let pageKey;

  const search = el("input", {
    type: "search", class: "wb-input", placeholder: model.get("placeholder"), "aria-label": "Search",
    oninput: debounce(() => ask({ search: search.value }), 180),
  });
  const facets = el("span", { class: "wb-row" });
  const buttons = model.get("actions").filter(({ button }) => button).map(({ label }) =>
    acts.button(label, () => request(label)));
  const ticked = el("span", { class: "wb-row" });
  const header = el("div");
  const warning = el("div", { class: "wb-notice wb-warn", role: "alert" });
  const head = el("tr");
  const body = el("tbody");
  const scroll = el("div", { class: "wb-scroll" }, el("table", { class: "wb-fixed" }, el("thead", {}, head), body));
  const empty = el("div", { class: "wb-empty" });
  const count = el("span", { "aria-live": "polite" });
  const previous = el("button", { class: "wb-button", "aria-label": "Previous page", onclick: () => turn(-1) }, "‹");
  const next = el("button", { class: "wb-button", "aria-label": "Next page", onclick: () => turn(1) }, "›");
  const behind = el("button", { class: "wb-behind", hidden: true, onclick: () => (frame.focus(), model.send({ reorder: true })) },
    "The list has changed: show it");
  const hint = el("span", { class: "wb-hint" }, "↑↓ move · Enter open · ", selectable && "x select · ", "/ search");
  const frame = el("div", { class: "wb-frame wb-paged", tabindex: -1, onkeydown: onKey },
    el("div", { class: "wb-toolbar wb-row" }, search, facets, buttons.length > 0 && el("span", { class: "wb-row" }, buttons)),
    scroll,
    empty,
    el("div", { class: "wb-footer wb-row" }, el("span", { class: "wb-row" }, count, ticked, behind), el("span", { class: "wb-row" }, hint, previous, next)));
  const hold = holding(model, signal, { area: area ?? frame, shown: page, busy, release: onPage });

  function toggle(trait, id, on = !model.get(trait).includes(id)) {
    const others = model.get(trait).filter((other) => other !== id);
    save(model, trait, on ? [...others, id] : others);
  }

  function turn(by) {
    const offset = page().offset + by * page().size;
    if (offset >= 0 && offset < page().total) ask({ offset });
  }

  /** The row in focus. Before any has had it, there is none. */
  const current = () => page().rows.find(({ id }) => id === model.get("cursor"));
  const indexOf = (wanted) => page().rows.findIndex(({ id }) => id === wanted);

  function request(label) {
    const selected = model.get("selected"), row = current();
    if (!selected.length && !row) return acts.say(`Click a ${model.get("noun")} first, or tick several.`, true);
    const ids = selected.length ? selected : [row.id], index = indexOf(row?.id);
    const moves = !selected.length && model.get("actions").find((action) => action.label === label).moves_on;
    const last = index === page().rows.length - 1;
    return amend({
      seen: Object.fromEntries(ids.map((id) => [id, states.get(id)])),
      values: {},
      sent: () => moves && focusRow(index + 1),
      answered({ failed, confirm }) {
        if (failed || confirm) return failed && moves && indexOf(row.id) >= 0 && focusRow(indexOf(row.id));
        if (selected.length) save(model, "selected", model.get("selected").filter((id) => !ids.includes(id)));
        if (!moves || !last) return;
        // A row that has left the filter makes room for the next; otherwise the next is on the next page.
        indexOf(row.id) < 0 ? focusRow(index) : turn(1);
      },
    }, label);
  }

  function focusRow(index) {
    const { rows } = page();
    painted.get(rows[Math.max(0, Math.min(index, rows.length - 1))]?.id)?.row.focus();
  }

  function onKey(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const index = indexOf(model.get("cursor"));
    const id = target.dataset.id, row = current();
    const opens = model.get("expandable") && id;
    const action = isCommand(event) && model.get("actions").find((each) => each.key === key);
    const keys = target === search ? { ArrowDown: () => focusRow(0) }
      : isField(target) ? {}
      : {
        ArrowDown: () => focusRow(index + 1), j: () => focusRow(index + 1),
        ArrowUp: () => focusRow(index - 1), k: () => focusRow(index - 1),
        Home: () => focusRow(0), End: () => focusRow(Infinity),
        PageDown: () => turn(1), PageUp: () => turn(-1),
        "/": () => search.focus(),
        ...(opens && {
          Enter: () => toggle("opened", id), " ": () => toggle("opened", id),
          ArrowRight: () => toggle("opened", id, true), ArrowLeft: () => toggle("opened", id, false),
        }),
        ...(selectable && row && { x: () => toggle("selected", row.id) }),
        ...(action && { [key]: () => acts.send(action.label, request(action.label)) }),
      };
    if (!keys[key]) return;
    event.preventDefault();
    event.stopPropagation();
    keys[key]();
  }

  function paintHead() {
    const { sort, descending } = query();
    const focused = [...head.cells].indexOf(document.activeElement);
    const all = selectable && el("th", { style: "width: 50px" }, el("input", {
      type: "checkbox", "aria-label": "Select this page",
      onchange: ({ target }) => {
        const here = page().rows.map(({ id }) => id), others = model.get("selected").filter((id) => !here.includes(id));
        save(model, "selected", target.checked ? [...others, ...here] : others);
      },
    }));
    const cells = model.get("columns").map(({ key, label, width, number: right, sortable }) => {
      const sorted = sort === key;
      // A third click returns to the table's own order.
      const onclick = () => sortable && ask({ sort: sorted && descending ? null : key, descending: sorted && !descending });
      return el("th", {
        class: right && "wb-number", style: width && `width: ${width}`, tabindex: sortable && "0",
        "aria-sort": sortable && (sorted ? (descending ? "descending" : "ascending") : "none"),
        onclick, onkeydown: (event) => event.key === "Enter" && onclick(),
      }, label);
    });
    head.replaceChildren(...[all, ...cells].filter(Boolean));
    head.cells[focused]?.focus();
    if (document.activeElement !== search) search.value = query().search ?? "";
  }

  function paintFacets() {
    const filters = query().filters ?? {};
    const key = JSON.stringify([page().facets, filters]);
    if (facets.dataset.key === key) return;
    facets.dataset.key = key;
    const focused = [...facets.children].indexOf(document.activeElement);
    facets.replaceChildren(...page().facets.map(({ key: name, label, values }) => el("select", {
      class: `wb-input ${filters[name] ? "wb-active" : ""}`, "aria-label": label,
      onchange: ({ target }) => ask({ filters: { ...query().filters, [name]: target.value } }),
    }, el("option", { value: "" }, `${label}: all`),
    values.map(([value, text]) => el("option", { value, selected: filters[name] === value }, text)))));
    facets.children[focused]?.focus();
  }

  function newRow(id) {
    const row = el("tr", {
      "data-id": id,
      onfocus: () => save(model, "cursor", id),
      onclick: ({ target }) => {
        if (target.matches("input")) (toggle("selected", id), row.focus());
        else if (model.get("expandable") && !target.closest("a")) toggle("opened", id);
      },
    });
    return { row, detail: el("tr", { class: "wb-detail" }, el("td", { colspan: head.cells.length })) };
  }

  // Rows keep their elements from one paint to the next, so that a step arriving leaves focus and open trees alone.
  function paintRows() {
    const { rows } = page();
    const hadFocus = body.contains(document.activeElement);
    const cursor = Math.max(0, rows.findIndex(({ id }) => id === model.get("cursor")));
    const wanted = rows.flatMap(({ id, html, detail: inline, state }, index) => {
      states.set(id, state);
      const entry = painted.get(id) ?? painted.set(id, newRow(id)).get(id);
      const { row, detail } = entry;
      const box = selectable ? '<td><input type="checkbox" tabindex="-1" aria-label="Tick this row"></td>' : "";
      if (entry.html !== html) fill(row, box + (entry.html = html));
      if (selectable) row.querySelector("input").checked = model.get("selected").includes(id);
      row.tabIndex = index === cursor ? 0 : -1;
      row.classList.toggle("wb-cursor", id === model.get("cursor"));
      const open = model.get("opened").includes(id);
      if (model.get("expandable")) row.ariaExpanded = String(open);
      if (!open) return [row];
      const content = inline ?? model.get("details")[id] ?? '<span class="wb-muted">Waiting for the kernel…</span>';
      if (entry.content !== content) refill(detail.firstChild, (entry.content = content));
      return [row, detail];
    });
    for (const child of [...body.children]) if (!wanted.includes(child)) child.remove();
    wanted.forEach((child, index) => body.children[index] === child || body.insertBefore(child, body.children[index] ?? null));
    for (const [id, { row }] of painted) if (!row.parentNode) painted.delete(id);
    if (hadFocus && !body.contains(document.activeElement)) rows.length ? focusRow(cursor) : frame.focus();
  }

  function paintTicked() {
    const selected = model.get("selected"), away = selected.filter((id) => indexOf(id) < 0).length;
    const all = head.querySelector("input");
    if (all) all.checked = page().rows.length > 0 && selected.length - away === page().rows.length;
    ticked.replaceChildren(...(selected.length ? [
      el("b", {}, `${number(selected.length)} ticked${away ? `, ${number(away)} on other pages` : ""}`),
      el("button", { class: "wb-button", onclick: () => (frame.focus(), save(model, "selected", [])) }, "Untick"),
    ] : []));
  }

  function paintPage({ rows, offset, total, roughly, size, header: html, empty: nothing, room = "" }) {
    scroll.style.cssText = room;
    if (pageKey !== html) fill(header, (pageKey = html));
    paintFacets();
    paintRows();
    empty.hidden = rows.length > 0;
    empty.textContent = nothing;
    const noun = model.get("noun") + (total === 1 ? "" : "s");
    const shown = total > size ? `${number(offset + 1)}–${number(offset + rows.length)} of ` : "";
    count.textContent = `${shown}${roughly ? "about " : ""}${number(total)} ${noun}`;
    previous.hidden = next.hidden = total <= size;
    previous.disabled = offset === 0;
    next.disabled = offset + size >= total;
  }

  function onPage() {
    const next = model.get("page");
    if (next === shown && pageKey !== undefined) return;
    if (hold.wouldMove(next)) return void (behind.hidden = false);
    shown = next;
    behind.hidden = !next.behind;
    next.unasked ? steadily(() => paintPage(next), header) : ((header.style.minHeight = ""), paintPage(next));
    paintTicked();
    hold.tell();
    frame.dispatchEvent(new Event("page"));
  }

  watch(model, "warning", (text) => steadily(() => (warning.hidden = !(warning.textContent = text))), signal);
  watch(model, "columns", paintHead, signal);
  watch(model, "query", paintHead, signal);
  watch(model, "page", onPage, signal);
  for (const trait of ["opened", "selected", "cursor"]) watch(model, trait, paintRows, signal);
  watch(model, "details", () => steadily(paintRows), signal);
  watch(model, "selected", paintTicked, signal);
  // The kernel holds back its counting until this frame is out.
  requestAnimationFrame(() => setTimeout(() => signal.aborted || save(model, "drawn", true)));
  return {
    element: el("div", {}, header, warning, frame), acts, ask, current, page, request, onKey,
    focus: (id) => (page().rows.length ? focusRow(indexOf(id)) : frame.focus()),
    /** Call `paint` now, and after each page is painted. */
    onPage: (paint) => (frame.addEventListener("page", paint), paint()),
  };
}

export default {
  render({ model, el: element, signal }) {
    const table = pagedTable(model, signal);
    root(element).append(table.element, table.acts.status);
  },
};
