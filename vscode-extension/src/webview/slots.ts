/** One target's spaces or sets, as rows of slots. */

import type { Cell, Occupant, Row, TargetMap } from "../protocol";
import { button, type Child, counted, element, foldingHeader, isOpen, joined, prose, some, tile, wrapping } from "./dom";
import type { Filter } from "./filter";
import { send } from "./memory";
import { overlapBadge } from "./overlaps";

export function drawTarget({ build, doubts, rows }: TargetMap, filter: Filter, isAlone: boolean): HTMLElement {
  const key = `target ${build.label}`;
  const open = !filter.isEmpty || isOpen(key, true);
  const found = select(rows, (one, row) => filter.keeps(one, row), filter.isEmpty);
  const shown = open ? found : select(rows, () => false, false);
  const isChosen = build.active && !isAlone;
  const title = button("title", () => send({ kind: "choose", build }), build.label);
  title.title = "Show this target's slots in the editor";
  title.ariaPressed = String(build.active);
  const compiler = element("span", "note", joined(build.compiler, build.variant, build.guessed && "guessed", census(rows, found)));
  compiler.title = build.command;
  const spaces = [...Map.groupBy(shown, (row) => row.space)];
  const badges = [overlapBadge(rows), isChosen && element("span", "badge", "in the editor")];
  return element(
    "section",
    ["card", "target", isChosen && "active"],
    foldingHeader(key, build.label, open, element("h2", "", title), compiler, element("span", "badges", ...badges)),
    ...some(`${key} doubts`, open ? doubts : [], 3, (doubt) => element("p", "doubt", ...prose(`Depends on ${doubt}.`))),
    element(
      "div",
      "spaces",
      ...some(`${key} spaces`, spaces, 96, ([space, own]) => drawSpace(key, space, own), ([, own]) => own.some(hasClash)),
    ),
    open && shown.length === 0 && element("p", "empty", whyEmpty(rows, filter)),
  );
}

export function occupantsOf(rows: Row[]): Occupant[] {
  return rows.flatMap((row) => row.cells).flatMap((cell) => cell.occupants);
}

/** The rows with only some of their occupants. Those that overlap always stay. */
function select(rows: Row[], keeps: (one: Occupant, row: Row) => boolean, withGaps: boolean): Row[] {
  const ofCell = (cell: Cell, row: Row): Cell[] => {
    const occupants = cell.occupants.filter((one) => (cell.clash && one.shared) || keeps(one, row));
    return occupants.length > 0 || (withGaps && cell.occupants.length === 0) ? [{ ...cell, occupants }] : [];
  };
  return rows
    .map((row) => ({ ...row, cells: row.cells.flatMap((cell) => ofCell(cell, row)) }))
    .filter((row) => occupantsOf([row]).length > 0);
}

function census(rows: Row[], found: Row[]): string {
  const resources = (among: Row[]) => occupantsOf(among).filter((one) => one.category !== "varying");
  const [all, shown] = [resources(rows), resources(found).length];
  const unused = all.filter((one) => one.unused).length;
  const total = counted(all.length, "resource");
  return shown < all.length ? `${shown} of ${total}` : joined(total, unused > 0 && `${unused} unused`);
}

function whyEmpty(rows: Row[], filter: Filter): string {
  if (rows.length === 0) {
    return "Nothing takes a slot.";
  }
  return filter.isEmpty ? "Every resource is unused." : "No resource matches.";
}

function hasClash(row: Row): boolean {
  return row.cells.some((cell) => cell.clash);
}

/** A space with one resource, as a bindless array has, is one line, and such lines form columns. */
function drawSpace(key: string, space: string, rows: Row[]): HTMLElement {
  const isLone = rows.length === 1 && rows[0]?.cells.length === 1 && occupantsOf(rows).length === 1;
  const drawn = rows.map(({ kind, cells }) => {
    const row = element("div", "row", ...some(`${key} ${space} ${kind}`, cells, 96, drawCell, (cell) => cell.clash));
    row.role = "group";
    row.ariaLabel = `${space} ${kind}`;
    return row;
  });
  return element("div", ["space", isLone && "lone"], element("h3", "", ...wrapping(space)), element("div", "rows", ...drawn));
}

function drawCell({ label, clash, occupants }: Cell): Child[] {
  if (occupants.length === 0) {
    return [element("div", "gap", element("span", "slot", label), element("span", "name", "free"))];
  }
  const sharing = occupants.filter((one) => one.shared);
  const verdict = element("span", "verdict", clash ? "overlap" : "shared");
  return [
    sharing.length > 0 && element("div", ["shared", clash && "clash"], ...sharing.map(drawOccupant), verdict),
    ...occupants.filter((one) => !one.shared).map(drawOccupant),
  ];
}

function drawOccupant(occupant: Occupant): HTMLElement {
  const { id, name, entry, type, slot, reason, array, count, semantic, marks, location } = occupant;
  const flags = (["unused", "hidden", "unsure"] as const).filter((flag) => occupant[flag]);
  const words = [...marks, flags[0] ?? (semantic || (occupant.automatic && "auto"))];
  const dot = name.lastIndexOf(".") + 1;
  const path = (entry && `${entry}: `) + name.slice(0, dot);
  return tile(
    { id, name, location, detail: `\`${[type, name].join(" ").trim()}\`  ${reason}` },
    [occupant.category, ...flags, (count !== 1 || array !== "") && "range"],
    element("span", "slot", slot),
    element("span", "name", element("span", "path", ...wrapping(path)), ...wrapping(name.slice(dot)), element("span", "path", array)),
    element("span", "flag", joined(...words)),
  );
}
