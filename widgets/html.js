// Shows HTML that the kernel made with ui.kit.
import { refill, root, watch } from "./dom.js";

export default {
  render({ model, el, signal }) {
    watch(model, "value", (html) => refill(root(el), html), signal);
  },
};
