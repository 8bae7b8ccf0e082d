/** The binding map's page. */

import type { Shown } from "../protocol";
import { drawBuffers } from "./bytes";
import { element, prose, send } from "./dom";
import { buttons, moveFocus } from "./keyboard";
import { drawTarget } from "./slots";

const LEGEND = { constant: "constants", read: "read-only", write: "writable", sampler: "sampler" };

function draw({ file, includer, targets }: Shown): void {
  const focused = buttons().findIndex((button) => button === document.activeElement);
  const buffers = drawBuffers(targets);
  const legend = Object.entries(LEGEND).map(([category, text]) => element("span", `key ${category}`, text));
  document.querySelector("main")?.replaceChildren(
    element(
      "header",
      "top",
      element("h1", "", file),
      includer !== null && element("span", "note", `as included by ${includer}`),
      element("div", "legend", ...legend),
    ),
    ...(targets.length ? targets.map(drawTarget) : [element("p", "empty", "bindlens has no layout for this file.")]),
    ...(buffers.length ? [element("h1", "divider", "Buffers"), ...buffers] : []),
  );
  if (document.hasFocus()) {
    buttons()[focused]?.focus({ preventScroll: true });
  }
}

/** Lights up the same resource on every target, and describes it in the footer. */
function spotlight({ target }: Event): void {
  const about = target instanceof Element ? target.closest<HTMLElement>(".tile")?.dataset : undefined;
  for (const tile of document.querySelectorAll<HTMLElement>(".tile")) {
    tile.classList.toggle("lit", tile.dataset.name === about?.name);
  }
  document.querySelector("footer")?.replaceChildren(element("span", "", ...prose(about?.detail ?? "")));
}

window.addEventListener("message", (event: MessageEvent<Shown>) => draw(event.data));
document.addEventListener("keydown", moveFocus);
document.addEventListener("mouseover", spotlight);
document.documentElement.addEventListener("mouseleave", spotlight);
document.addEventListener("focusin", spotlight);
send({ kind: "ready" });
