// Shows HTML that the kernel made with ui.kit.
import { fill, root, watch } from "./dom.js";

export default {
  render({ model, el, signal }) {
    watch(model, "value", (html) => fill(root(el), html), signal);
  },
};
