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

async function initialize({ model, signal }) {
  const key = model.get("key");
  const manager = model.widget_manager;
  const hideStatic = el("style", {}, `[data-wb-static="${key}"] { display: none; }`);
  const views = new Map();

  async function mount(anchor) {
    const widget = await manager.get_model(model.get("widget_id"));
    // A model that was restored from the saved notebook has no kernel behind it.
    if (views.has(anchor) || !widget.comm_live) return;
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
    mounts.delete(key);
    hideStatic.remove();
    for (const anchor of views.keys()) anchor.replaceChildren();
  }

  mounts.set(key, mount);
  signal.addEventListener("abort", unmount);
  document.querySelectorAll(`wb-live[data-key="${key}"]`).forEach(mount);
}

export default { initialize };
