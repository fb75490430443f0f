// What every widget's script is built with.

/** An element. Strings among the children become text, never markup; `onclick` and the like add listeners. */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

/** Fill an element with HTML that the kernel made with ui.kit, which has escaped it. */
export function fill(element, html) {
  const focused = element !== document.activeElement && element.contains(document.activeElement);
  element.innerHTML = html;
  // Left to itself, the focus would fall to the notebook, and the next key with it.
  if (focused) element.closest("[tabindex]")?.focus({ preventScroll: true });
  window.wbEnhance?.(element);
  return element;
}

/** The same for a newer state of the same thing: what the person has unfolded stays so. */
export function refill(element, html) {
  function folds() {
    const alike = {};
    return new Map([...element.querySelectorAll("details > summary")].map(({ textContent: label, parentElement }) =>
      [`${(alike[`:${label}`] = (alike[`:${label}`] ?? 0) + 1)}:${label}`, parentElement]));
  }
  const before = folds();
  fill(element, html);
  for (const [key, fold] of folds()) if (before.get(key)?.open) fold.open = true;
}

/** Give a widget's element the shared styles, and keep its keys from the notebook's shortcuts. */
export function root(element) {
  element.classList.add("wb", "tex2jax_ignore", "mathjax_ignore");
  element.dataset.lmSuppressShortcuts = "true";
  return element;
}

/** Call `paint` now, and whenever the trait changes until the view is removed. */
export function watch(model, name, paint, signal) {
  const listener = () => paint(model.get(name));
  model.on(`change:${name}`, listener);
  signal.addEventListener("abort", () => model.off(`change:${name}`, listener));
  listener();
}

export function save(model, name, value) {
  model.set(name, value);
  model.save_changes();
}

export function debounce(action, milliseconds) {
  let timer;
  return (...values) => {
    clearTimeout(timer);
    timer = setTimeout(() => action(...values), milliseconds);
  };
}
