/** The header that stays in view. Its controls are made once, so that typing in them survives an edit. */

import { button, element } from "./dom";
import { drawLegend } from "./legend";
import { change, memory } from "./memory";

/** Holds what depends on the shader. */
export const heading = element("div", "heading");

export const search = Object.assign(document.createElement("input"), {
  type: "search",
  className: "filter",
  placeholder: "Filter by name, slot or type",
  title: "Such as “albedo”, “t7 space2” or “set 1 binding 3”. The / key comes here.",
  ariaLabel: "Filter",
  spellcheck: false,
  value: memory.filter,
});
search.addEventListener("input", () => change(() => (memory.filter = search.value)));

const hideUnused = Object.assign(document.createElement("input"), { type: "checkbox", checked: memory.hideUnused });
hideUnused.addEventListener("change", () => change(() => (memory.hideUnused = hideUnused.checked)));

const legend = element("div", "");
const explain = button("link", toggleLegend, "Legend");
explain.ariaExpanded = "false";

function toggleLegend(): void {
  const opens = !legend.hasChildNodes();
  legend.replaceChildren(...(opens ? [drawLegend()] : []));
  explain.ariaExpanded = String(opens);
}

const controls = element("div", "controls", search, element("label", "", hideUnused, "Hide unused"), explain);

export const toolbar = element("header", "top", heading, controls, legend);
