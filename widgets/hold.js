// While a person is in a table that others change too, its rows stay in their places (see ui/widgets/shared_table.py).

const idsOf = (page) => page.rows.map(({ id }) => id);

/** `shown()` gives the page that is painted, and `release()` is called when the person leaves `area`. */
export function holding(model, signal, { area, shown, busy, release }) {
  let told;
  const held = () => area.isConnected && (area.matches(":hover, :focus-within") || busy());

  function tell() {
    if (!("behind" in shown())) return;
    const ids = !signal.aborted && held() ? idsOf(shown()) : [];
    if (told !== (told = JSON.stringify(ids))) model.send({ held: ids });
  }

  function onMove() {
    // The focus is nowhere while it passes from one row to the next.
    setTimeout(() => (held() || release(), tell()));
  }

  for (const type of ["pointerenter", "pointerleave", "focusin", "focusout"]) area.addEventListener(type, onMove);
  signal.addEventListener("abort", tell);

  /** The kernel may not know yet that the person has come, as while it runs another cell. */
  function wouldMove(next) {
    const ids = idsOf(next);
    return next.unasked && held() && idsOf(shown()).some((id, place) => id !== ids[place]);
  }

  return { tell, wouldMove };
}

/** Make a change that may alter the heights of things, while the row under the pointer stays under it. */
export function steadily(change, above) {
  const row = document.querySelector("wb-live tbody > tr:hover");
  // At the top of the notebook, scrolling could not make up for something that shrinks.
  if (above) above.style.minHeight = row ? `${above.getBoundingClientRect().height}px` : "";
  const top = row?.getBoundingClientRect().top;
  change();
  const moved = row?.isConnected ? row.getBoundingClientRect().top - top : 0;
  if (moved) row.closest(".jp-WindowedPanel-outer, html").scrollBy(0, moved);
}
