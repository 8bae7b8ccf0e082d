/** One target's spaces or sets, as rows of slots. */

import type { Cell, Occupant, Row, TargetMap } from "../protocol";
import { element, prose, send, some, tile } from "./dom";

export function drawTarget({ build, doubts, rows }: TargetMap): HTMLElement {
  const title = element("button", "title", build.label);
  title.title = "Show this target's slots in the editor";
  title.ariaPressed = String(build.active);
  title.addEventListener("click", () => send({ kind: "choose", build }));
  const compiler = element("span", "note", [build.compiler, build.variant, build.guessed && "guessed"].filter(Boolean).join(" · "));
  compiler.title = build.command;
  const clashes = rows.flatMap((row) => row.cells).filter((cell) => cell.clash).length;
  return element(
    "section",
    ["card", "target", build.active && "active"],
    element(
      "header",
      "",
      element("h2", "", title),
      compiler,
      clashes > 0 && element("span", "badge bad", clashes === 1 ? "1 overlap" : `${clashes} overlaps`),
      build.active && element("span", "badge", "in the editor"),
    ),
    ...some(`${build.target} doubts`, doubts, 3, (doubt) => element("p", "doubt", ...prose(`Depends on ${doubt}.`))),
    ...some(build.target, [...Map.groupBy(rows, (row) => row.space)], 32, ([space, itsRows]) =>
      element("div", "space", element("h3", "", space), element("div", "rows", ...itsRows.map((row) => drawRow(build.target, row)))),
    ),
    rows.length === 0 && element("p", "empty", "Nothing takes a slot."),
  );
}

function drawRow(target: string, { space, kind, cells }: Row): HTMLElement {
  const row = element("div", "row", ...some(`${target} ${space} ${kind}`, cells, 96, drawCell));
  row.role = "group";
  row.ariaLabel = `${space} ${kind}`;
  return row;
}

function drawCell({ label, count, clash, occupants }: Cell): HTMLElement {
  if (occupants.length === 0) {
    return element("div", "cell gap", element("span", "slot", label), element("span", "name", "free"));
  }
  if (occupants.length === 1) {
    return element("div", "cell", ...occupants.map((one) => drawOccupant(one, count)));
  }
  return element(
    "div",
    ["cell", "shared", clash && "clash"],
    ...occupants.map((one) => drawOccupant(one, 1)),
    element("span", "verdict", clash ? "overlap" : "shared"),
  );
}

function drawOccupant(occupant: Occupant, count: number | null): HTMLElement {
  const { name, type, slot, reason, location } = occupant;
  const flags = (["automatic", "hidden", "unused", "unsure"] as const).filter((flag) => occupant[flag]);
  const dot = name.lastIndexOf(".") + 1;
  return tile(
    { name, location, detail: `\`${[type, name].join(" ").trim()}\`  ${reason}` },
    [occupant.category, ...flags, count !== 1 && "range"],
    element("span", "slot", slot, element("span", "flag", flags.find((flag) => flag !== "automatic") ?? (occupant.automatic && "auto"))),
    element("span", "name", element("span", "path", name.slice(0, dot)), element("span", "leaf", name.slice(dot))),
  );
}
