// Puts a live widget where its static form is shown, for as long as the kernel is there (see ui/widgets/live.py).
import { el, save, watch } from "./dom.js";

const mounts = (globalThis.wbMounts ??= watchForAnchors(new Map()));

// An anchor is a plain <div>, which any sanitizer passes, so nothing tells of its arrival.
function watchForAnchors(known) {
  new MutationObserver((records) => {
    for (const node of records.flatMap((record) => [...record.addedNodes])) {
      if (!(node instanceof Element)) continue;
      for (const anchor of node.matches(".wb-anchor") ? [node] : node.querySelectorAll(".wb-anchor")) {
        known.get(anchor.className.split("-").at(-1))?.(anchor);
      }
    }
  }).observe(document.body, { childList: true, subtree: true });
  return known;
}

// A click anywhere in a widget gives it the focus, and its keys never reach the notebook, where x cuts a cell.
function keyboardHost() {
  const host = el("wb-live", { tabindex: -1, "data-lm-suppress-shortcuts": "true" });
  host.addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    // Saving is the exception: the browser would offer to save the page.
    event.preventDefault();
    host.parentElement.dispatchEvent(new KeyboardEvent("keydown", event));
  });
  return host;
}

function rewriteOutput(manager, key, data) {
  for (const { outputs } of manager.context?.model.cells ?? []) {
    for (let index = 0; index < (outputs?.length ?? 0); index++) {
      const output = outputs.get(index);
      if (String(output.data["text/html"]).startsWith(`<div class="wb-static-${key}"`)) outputs.set(index, { ...output.toJSON(), data });
    }
  }
}

const tended = (globalThis.wbTended ??= new WeakSet());

function tend(widget) {
  if (tended.has(widget) || !widget.comm) return;
  tended.add(widget);
  const tendChildren = () => widget.get("children")?.forEach(tend);
  widget.on("change:children", tendChildren);
  tendChildren();
  keepSending(widget);
  keepListening(widget);
}

// ipywidgets holds a change back until the kernel has gone idle after the one before. ipykernel never says so of a
// message that it took while a cell was awaiting, and a form would then send its first keystroke and no other.
function keepSending(widget) {
  Object.defineProperty(widget, "_pending_msgs", { get: () => 0, set() {} });
}

// anywidget refuses the kernel's messages for a widget whose script took over 2 s to load, as on a busy machine.
// Such a widget gets them as any other would, and asks again for the state that it missed.
function keepListening(widget) {
  if (widget.get("_model_module") !== "anywidget" || !widget._handle_comm_msg) return;
  const plainly = Object.getPrototypeOf(widget.constructor.prototype)._handle_comm_msg;
  widget.comm.on_msg((message) => widget._handle_comm_msg(message).catch(() => plainly.call(widget, message)));
  widget._handle_comm_msg({ content: { data: {} } }).catch(() => widget.comm?.send({ method: "request_state" }, {}));
}

async function initialize({ model, signal }) {
  const key = model.get("key");
  const seenBefore = model.get("answered");
  const manager = model.widget_manager;
  // A notebook that is closed and opened again, with its kernel still running, makes this model again.
  document.getElementById(`wb-${key}`)?.remove();
  const hideStatic = el("style", { id: `wb-${key}` }, `.wb-static-${key} { display: none; }`);
  const views = new Map();
  const hosts = new Map();

  async function mount(anchor) {
    // Its notebook was closed, and this anchor is in the same notebook opened again.
    if (manager.kernel === null) return unmount();
    const widget = await manager.get_model(model.get("widget_id"));
    // A model that was restored from the saved notebook has no kernel behind it.
    if (views.has(anchor) || !widget.comm_live) return;
    tend(widget);
    const pending = manager.create_view(widget);
    views.set(anchor, pending);
    widget.once("comm_live_update comm:close", unmount);
    const { luminoWidget } = await pending;
    // Lumino attaches only to a node in the document, and JupyterLab detaches cells that are out of sight.
    const host = document.body.appendChild(keyboardHost());
    luminoWidget.constructor.attach(luminoWidget, host);
    anchor.replaceChildren(host);
    hosts.set(host, luminoWidget);
    document.head.append(hideStatic);
    save(model, "answered", true);
  }

  function unmount() {
    if (mounts.get(key) === mount) mounts.delete(key);
    hideStatic.remove();
    for (const [host, luminoWidget] of hosts) {
      // A widget that is closed detaches itself, which Lumino refuses for one that has left the document.
      document.body.append(host);
      if (luminoWidget.isAttached) luminoWidget.constructor.detach(luminoWidget);
      host.remove();
    }
    hosts.clear();
  }

  mounts.set(key, mount);
  signal.addEventListener("abort", unmount);
  document.querySelectorAll(`.wb-anchor-${key}`).forEach(mount);
  // Not awaited: the manager hands this model out only once it is made.
  manager.get_model(key).then((own) => {
    if (!own.comm_live) return;
    tend(own);
    watch(model, "bundle", (data) => data["text/html"] && rewriteOutput(manager, key, data), signal);
    if (seenBefore) save(model, "reloaded", model.get("reloaded") + 1);
  });
}

export default { initialize };
