// Puts a live widget where its static form is shown, for as long as the kernel is there (see ui/live.py).
import { el, save } from "./dom.js";

const mounts = (globalThis.wbMounts ??= new Map());

if (!customElements.get("wb-live")) {
  customElements.define("wb-live", class extends HTMLElement {
    connectedCallback() {
      mounts.get(this.dataset.key)?.(this);
    }
  });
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
  const manager = model.widget_manager;
  // A notebook that is closed and opened again, with its kernel still running, makes this model again.
  document.getElementById(`wb-${key}`)?.remove();
  const hideStatic = el("style", { id: `wb-${key}` }, `[data-wb-static="${key}"] { display: none; }`);
  const views = new Map();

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
    const host = document.body.appendChild(el("div"));
    luminoWidget.constructor.attach(luminoWidget, host);
    anchor.replaceChildren(host);
    document.head.append(hideStatic);
    save(model, "answered", true);
  }

  function unmount() {
    if (mounts.get(key) === mount) mounts.delete(key);
    hideStatic.remove();
    for (const anchor of views.keys()) anchor.replaceChildren();
  }

  mounts.set(key, mount);
  signal.addEventListener("abort", unmount);
  document.querySelectorAll(`wb-live[data-key="${key}"]`).forEach(mount);
}

export default { initialize };
