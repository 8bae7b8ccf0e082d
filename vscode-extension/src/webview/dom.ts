/** Builds elements. A shader's text only ever becomes a text node or an attribute's value. */

import type { Location } from "../protocol";
import { change, ofFile, send } from "./memory";

export type Child = Node | string | false | null;
export type Classes = string | (string | false)[];

export function element(tag: string, classes: Classes, ...children: Child[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = [classes].flat().filter(Boolean).join(" ");
  made.append(...children.filter((child) => child !== false && child !== null));
  return made;
}

export function button(classes: Classes, act: () => void, ...children: Child[]): HTMLElement {
  const made = element("button", classes, ...children);
  made.addEventListener("click", act);
  return made;
}

/** A message of the server's, whose backticks mark code. */
export function prose(text: string): Child[] {
  return text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
}

/** A name that wraps between its words. It is never cut short, since any part may tell it apart. */
export function wrapping(name: string): Child[] {
  const words = name.split(/(?<=[_.:])(?![_:])|(?<=[a-z])(?=[A-Z])|(?=\[)/);
  return words.flatMap((word) => [word.startsWith("[") ? element("span", "index", word) : word, element("wbr", "")]);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function joined(...facts: (string | false | null)[]): string {
  return facts.filter(Boolean).join(" · ");
}

/** Something that was declared: it leads to its declaration, and lights up wherever else it is. */
export function tile(
  about: { id: string; name: string; detail: string; location: Location | null },
  classes: Classes,
  ...children: Child[]
): HTMLElement {
  const { id, name, detail, location } = about;
  const made = element("button", ["tile", classes].flat(), ...children);
  Object.assign(made.dataset, { id, name, detail });
  made.ariaLabel = detail.replaceAll("`", "");
  if (location) {
    made.addEventListener("click", () => send({ kind: "reveal", location }));
  }
  return made;
}

export function isOpen(key: string, atFirst: boolean): boolean {
  return ofFile().open[key] ?? atFirst;
}

function setOpen(key: string, open: boolean): void {
  change(() => (ofFile().open[key] = open));
}

/** A card's header. A click anywhere but on its other buttons folds or opens the card. */
export function foldingHeader(key: string, name: string, open: boolean, ...children: Child[]): HTMLElement {
  const toggle = element("button", "fold");
  toggle.dataset.id = `fold ${key}`;
  toggle.ariaLabel = name;
  toggle.ariaExpanded = String(open);
  const header = element("header", "", toggle, ...children);
  header.addEventListener("click", ({ target }) => {
    if (!(target as Element).closest("button:not(.fold)")) {
      setOpen(key, !open);
    }
  });
  return header;
}

/** The first of many, those that must be seen, and a button for the rest, so that a huge shader still follows typing. */
export function some<T>(
  key: string,
  items: T[],
  limit: number,
  draw: (item: T, at: number) => Child | Child[],
  isUrgent: (item: T) => boolean = () => false,
): Child[] {
  const kept = isOpen(key, false) ? items : items.filter((item, at) => at < limit || isUrgent(item));
  const rest = items.length - kept.length;
  return [...kept.flatMap(draw), rest > 0 && button("more", () => setOpen(key, true), `${rest} more…`)];
}
