/** The binding map's page. */

import type { Shown } from "../protocol";
import { drawBuffers } from "./bytes";
import { element, prose } from "./dom";
import { Filter } from "./filter";
import { buttons, moveFocus } from "./keyboard";
import { memory, ofFile, save, send, switchTo } from "./memory";
import { overlapBadge } from "./overlaps";
import { drawTarget } from "./slots";
import { heading, search, toolbar } from "./toolbar";

const main = element("main", "");
const footer = element("footer", "");
let shown: Shown | undefined;
let lit: HTMLElement | null = null;

function show(next: Shown): void {
  const isNew = next.uri !== shown?.uri || shown.targets.length === 0;
  shown = next;
  if (next.uri) {
    switchTo(next.uri);
  }
  draw();
  if (isNew) {
    spotlight(null);
    window.scrollTo(0, ofFile().scroll);
  }
}

function draw(): void {
  if (!shown) {
    return;
  }
  const { file, includer, targets, absence } = shown;
  const [focused, wasLit, { scrollY }] = [bookmark(document.activeElement), bookmark(lit), window];
  const position = buttons().findIndex((button) => button === document.activeElement);
  const filter = new Filter(memory.filter, memory.hideUnused);
  const titles = [element("h1", "", file), includer !== null && element("span", "note", `as included by ${includer}`)];
  heading.replaceChildren(element("div", "titles", ...titles), overlapBadge(targets.flatMap((target) => target.rows)) || "");
  toolbar.hidden = targets.length === 0;
  const cards = [...targets.map((target) => drawTarget(target, filter, targets.length === 1)), ...drawBuffers(targets, filter)];
  main.replaceChildren(absence ? element("p", "absence", absence) : element("div", "", ...cards));
  window.scrollTo(0, scrollY);
  if (document.hasFocus()) {
    (focused() ?? buttons()[position])?.focus({ preventScroll: true });
  }
  spotlight(wasLit());
}

/** A way to find an element's successor once the page has been drawn again. */
function bookmark(old: Element | null): () => HTMLElement | null {
  const id = old instanceof HTMLElement ? old.dataset.id : undefined;
  const nth = withId(id).findIndex((one) => one === old);
  return () => withId(id)[nth] ?? null;
}

function withId(id: string | undefined): HTMLElement[] {
  return id === undefined ? [] : [...main.querySelectorAll<HTMLElement>(`[data-id="${CSS.escape(id)}"]`)];
}

/** Lights up the same resource on every target, and describes it in the footer. */
function spotlight(tile: HTMLElement | null): void {
  lit = tile;
  main.querySelectorAll(".lit").forEach((one) => one.classList.remove("lit"));
  withId(tile?.dataset.id).forEach((one) => one.classList.add("lit"));
  footer.replaceChildren(element("span", "", ...prose(tile?.dataset.detail ?? "")));
}

function point({ target }: Event): void {
  spotlight(target instanceof Element ? target.closest("main .tile") : null);
}

document.body.append(Object.assign(toolbar, { hidden: true }), main, footer);
window.addEventListener("message", (event: MessageEvent<Shown>) => show(event.data));
window.addEventListener("redraw", draw);
window.addEventListener("scroll", () => {
  // A message in place of the map, or a page that is being hidden, is not the user's scrolling.
  if (shown?.targets.length && window.innerHeight > 0) {
    ofFile().scroll = window.scrollY;
    save();
  }
});
search.addEventListener("input", () => window.scrollTo(0, 0));
document.addEventListener("keydown", (event) => moveFocus(event, search));
document.addEventListener("mouseover", point);
document.documentElement.addEventListener("mouseleave", point);
document.addEventListener("focusin", point);
send({ kind: "ready" });
