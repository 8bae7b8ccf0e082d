/** Builds elements. A shader's text only ever becomes a text node or an attribute's value. */

import type { Location, Wish } from "../protocol";

const host = acquireVsCodeApi();

export type Child = Node | string | false | null;
type Classes = string | (string | false)[];

export function send(wish: Wish): void {
  host.postMessage(wish);
}

export function element(tag: string, classes: Classes, ...children: Child[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = [classes].flat().filter(Boolean).join(" ");
  made.append(...children.filter((child) => child !== false && child !== null));
  return made;
}

/** A message of the server's, whose backticks mark code. */
export function prose(text: string): Child[] {
  return text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
}

/** Something that was declared: it leads to its declaration, and lights up wherever else it is. */
export function tile(
  about: { name: string; detail: string; location: Location | null },
  classes: Classes,
  ...children: Child[]
): HTMLElement {
  const { name, detail, location } = about;
  const button = element("button", ["tile", classes].flat(), ...children);
  button.dataset.name = name;
  button.dataset.detail = detail;
  button.ariaLabel = detail.replaceAll("`", "");
  if (location) {
    button.addEventListener("click", () => send({ kind: "reveal", location }));
  }
  return button;
}

const expanded = new Set<string>();

/** The first of many, and a button for the rest, so that a huge shader still follows typing. */
export function some<T>(key: string, items: T[], limit: number, draw: (item: T) => HTMLElement): HTMLElement[] {
  if (items.length <= limit || expanded.has(key)) {
    return items.map(draw);
  }
  const more = element("button", "more", `${items.length - limit} more…`);
  more.addEventListener("click", () => {
    expanded.add(key);
    const rest = items.slice(limit).map(draw);
    more.replaceWith(...rest);
    (rest[0]?.querySelector("button") ?? rest[0])?.focus();
  });
  return [...items.slice(0, limit).map(draw), more];
}
