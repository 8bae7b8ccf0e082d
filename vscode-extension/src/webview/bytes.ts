/** Each buffer's bytes in rows of 16, once for each way in which the targets pack it. */

import type { Bytes, Run, TargetMap } from "../protocol";
import { element, some, tile } from "./dom";

const ROW = 16;
const TALLEST = 4; // A longer run is drawn no taller than this many rows.
const HUES = ["read", "constant", "write", "sampler"];

type Packed = Bytes & { target: string };
/** A rectangle of the grid: part of one row, or whole rows. */
type Piece = { run: Run; offset: number; size: number };

export function drawBuffers(targets: TargetMap[]): HTMLElement[] {
  const all = targets.flatMap(({ build, buffers }) => buffers.map((bytes) => ({ ...bytes, target: build.label })));
  return some("buffers", [...Map.groupBy(all, (bytes) => bytes.name)], 24, ([name, packed]) => drawBuffer(name, packed));
}

function drawBuffer(name: string, packed: Packed[]): HTMLElement {
  const ways = [...Map.groupBy(packed, shape).values()];
  const members = packed.flatMap(({ runs }) => runs).filter((run) => run.name !== null);
  const names = [...new Set(members.map(owner))];
  const moved = new Set(
    [...Map.groupBy(members, (run) => run.name)]
      .filter(([, runs]) => new Set(runs.map((run) => run.offset)).size > 1)
      .map(([member]) => member),
  );
  const strides = new Set(packed.map((bytes) => bytes.stride));
  const classes = (run: Run): (string | false)[] => [HUES[names.indexOf(owner(run)) % HUES.length] ?? false, moved.has(run.name) && "moved"];
  return element(
    "section",
    "card buffer",
    element(
      "header",
      "",
      element("h2", "", tile({ name, detail: `\`${name}\``, location: packed[0]?.location ?? null }, "title", name)),
      (moved.size > 0 || strides.size > 1) && element("span", "badge warn", "differs between targets"),
    ),
    element("div", "ways", ...ways.map((way) => drawWay(way, classes))),
  );
}

function drawWay(way: Packed[], classes: (run: Run) => (string | false)[]): HTMLElement {
  const [{ name, size, stride, runs }] = way as [Packed];
  // Padding inside a run that stands for many values is not known, so neither is the total.
  const whole = !runs.some((run) => run.name?.match(/[-…]/));
  const padding = runs.reduce((sum, run) => sum + (run.name === null ? run.size : 0), 0);
  const packings = [...new Set(way.map((one) => one.packing))].join(", ");
  const facts = [packings, stride === null ? `${size} bytes` : `stride ${stride}`, whole && padding > 0 && `${padding} padding`];
  const rows = [...Map.groupBy(runs.flatMap(cut), (piece) => piece.offset - (piece.offset % ROW))];
  return element(
    "figure",
    "",
    element("figcaption", "", element("b", "", way.map((one) => one.target).join(", ")), element("span", "note", facts.filter(Boolean).join(" · "))),
    ...some(`bytes ${name}`, rows, 32, ([offset, pieces]) =>
      element("div", "bytes", element("span", "offset", String(offset)), ...pieces.map((piece) => drawPiece(name, piece, classes))),
    ),
  );
}

function drawPiece(buffer: string, { run, offset, size }: Piece, classes: (run: Run) => (string | false)[]): HTMLElement {
  const drawn =
    run.name === null
      ? element("span", "padding", element("span", "", String(size)))
      : tile(
          {
            name: `${buffer}.${run.name}`,
            detail: `\`${run.type} ${run.name}\`  offset ${run.offset}${run.unsure ? "?" : ""}, ${run.size} bytes`,
            location: run.location,
          },
          [...classes(run), run.unsure && "unsure"],
          drawName(run.name),
          size >= ROW / 2 && element("span", "type", run.type),
        );
  drawn.style.gridColumn = `${2 + (offset % ROW)} / span ${Math.min(size, ROW)}`;
  drawn.style.setProperty("--rows", String(Math.min(Math.ceil(size / ROW), TALLEST)));
  return drawn;
}

/** In a narrow tile the middle gives way, since `lights[1].color` is told apart by its end. */
function drawName(name: string): HTMLElement {
  const last = Math.max(name.lastIndexOf("."), name.lastIndexOf("["), 0);
  return element("span", "name", element("span", "stem", name.slice(0, last)), element("span", "leaf", name.slice(last)));
}

/** The rest of its first row, its whole rows, and the start of its last. */
function cut(run: Run): Piece[] {
  const end = run.offset + run.size;
  const head = Math.min(end, Math.ceil(run.offset / ROW) * ROW);
  const tail = Math.max(head, end - (end % ROW));
  return [
    { run, offset: run.offset, size: head - run.offset },
    { run, offset: head, size: tail - head },
    { run, offset: tail, size: end - tail },
  ].filter((piece) => piece.size > 0);
}

function shape({ runs, stride }: Bytes): string {
  return JSON.stringify([stride, runs.filter((run) => run.name !== null).map((run) => [run.name, run.offset, run.size])]);
}

/** The top-level member that a run belongs to, whose parts share a colour. */
function owner(run: Run): string | undefined {
  return run.name?.split(/[.[]/)[0];
}
