/** Each buffer's bytes in rows of 16, once for each way in which the targets pack it. */

import type { Bytes, Run, TargetMap } from "../protocol";
import { type Child, counted, element, foldingHeader, isOpen, joined, some, tile, wrapping } from "./dom";
import type { Filter } from "./filter";
import { blocksOf, bottom, type Piece, ROW, top } from "./pieces";

const TALLEST = 4; // A longer run is drawn no taller than this many rows.
const FEW_RUNS = 100; // Buffers that have more between them start folded.

/** A buffer on one target. `isFound` says that the filter keeps the resource that holds it. */
type Packed = Bytes & { target: string; isFound: boolean };

export function drawBuffers(targets: TargetMap[], filter: Filter): Child[] {
  const all = targets.flatMap(({ build, rows, buffers }) => {
    const found = rows.flatMap((row) => row.cells.flatMap((cell) => cell.occupants).filter((one) => filter.keeps(one, row)));
    const ids = new Set(found.map((one) => one.id));
    return buffers.map((bytes) => ({ ...bytes, target: build.label, isFound: ids.has(bytes.id) || filter.finds(bytes.name) }));
  });
  const buffers = [...Map.groupBy(all, (bytes) => bytes.id).values()] as [Packed, ...Packed[]][];
  const areFew = buffers.reduce((sum, [first]) => sum + first.runs.length, 0) <= FEW_RUNS;
  const shown = buffers
    .filter((packed) => !(filter.hideUnused && packed.every((one) => one.unused)))
    .filter((packed) => packed.some((one) => one.isFound || one.runs.some((run) => matches(run, filter))));
  return [
    shown.length > 0 && element("h1", "divider", "Buffers"),
    ...some("buffers", shown, 48, (packed) => drawBuffer(packed, areFew || shown.length === 1, filter)),
  ];
}

function matches({ name, type }: Run, filter: Filter): boolean {
  return name !== null && filter.finds(`${name} ${type}`);
}

function drawBuffer(packed: [Packed, ...Packed[]], openAtFirst: boolean, filter: Filter): HTMLElement {
  const [{ id, name, entry, slot, pointers, location }] = packed;
  const ways = [...Map.groupBy(packed, shape).values()] as [Packed, ...Packed[]][];
  const moved = movedMembers(packed);
  const strides = new Set(packed.filter((one) => !one.unsure).map((one) => one.stride ?? one.tail?.stride));
  // A buffer that the filter keeps for its members alone shows just those.
  const byMembers = !packed.some((one) => one.isFound);
  const key = `buffer ${id}${byMembers ? " members" : ""}`;
  const open = isOpen(key, byMembers || openAtFirst);
  const isUnused = packed.every((one) => one.unused);
  const places = pointers ? [`behind ${pointers.map((one) => `\`${one}\``).join(", ") || "a pointer"}`] : packed.map((one) => `${one.target}: ${one.slot}`);
  const detail = `\`${name}\`  ${joined(...places)}`;
  const title = tile({ id, name, detail, location }, "title", entry && element("span", "path", `${entry}: `), ...wrapping(name));
  const badges = [
    (moved.size > 0 || strides.size > 1) && element("span", "badge warn", "differs between targets"),
    packed.some((one) => one.hosts?.some((host) => host.differs)) && element("span", "badge warn", "differs from the host"),
    pointers && element("span", "flag", "→ behind a pointer"),
    isUnused && element("span", "flag", "unused"),
  ];
  const summary = ways.length > 1 ? [...new Set(packed.map(sizeOf))].join(" / ") : joined(packed.length === 1 && slot, sizeOf(packed[0]), paddingOf(packed[0]));
  const marks = (run: Run) => [moved.has(run.name) && "moved", !filter.isEmpty && matches(run, filter) && "found"];
  return element(
    "section",
    ["card", "buffer", isUnused && "idle"],
    foldingHeader(key, name, open, element("h2", "", title), !open && element("span", "note", summary), element("span", "badges", ...badges)),
    open && element("div", "ways", ...ways.map((way) => drawWay(way, marks, (run) => !byMembers || matches(run, filter)))),
  );
}

/** The members whose offset or stride is known to differ. */
function movedMembers(packed: Packed[]): Set<string | null> {
  const members = packed.flatMap(({ runs }) => runs).filter((run) => run.name !== null && !run.unsure);
  const differ = (runs: Run[]) => new Set(runs.map((run) => `${run.offset} ${run.count > 1 ? String(run.stride) : ""}`)).size > 1;
  return new Set([...Map.groupBy(members, (run) => run.name)].filter(([, runs]) => differ(runs)).map(([name]) => name));
}

function shape({ runs, stride, size, padding }: Bytes): string {
  return JSON.stringify([stride, size, padding, runs.map((run) => [run.name, run.offset, run.size, run.stride, run.unsure, run.host?.offset])]);
}

function sizeOf({ size, stride, tail, unsure }: Bytes): string {
  const mark = unsure ? "?" : "";
  if (tail) {
    return `${tail.offset ? `${tail.offset} + ` : ""}${tail.stride}${mark} × n bytes`;
  }
  return stride === null ? `${size}${mark} bytes` : `stride ${stride}${mark}`;
}

function paddingOf({ padding, tail }: Bytes): string | false {
  const parts = [padding, tail?.padding && `${tail.padding} × n`].filter(Boolean);
  return padding !== null && parts.length > 0 && `${parts.join(" + ")} padding`;
}

type Marks = (run: Run) => (string | false)[];

function drawWay(way: [Packed, ...Packed[]], marks: Marks, keeps: (run: Run) => boolean): HTMLElement {
  const [bytes] = way;
  const packings = [...new Set(way.map((one) => one.packing))].join(", ");
  const blocks = blocksOf(bytes.runs).filter((block) => block.some((piece) => keeps(piece.run)));
  const paths = blocks.map(commonPath);
  const draw = (block: Piece[], at: number) => {
    const path = paths[at] ?? "";
    const heading = path !== (paths[at - 1] ?? "") && element("h3", "within", ...wrapping(path.slice(0, -1) || bytes.name));
    return [heading, drawBlock(block, (piece) => drawPiece(bytes, piece, path, marks))];
  };
  return element(
    "figure",
    "",
    element("figcaption", "", element("b", "", way.map((one) => one.target).join(", ")), element("span", "note", joined(packings, sizeOf(bytes), paddingOf(bytes)))),
    ...(bytes.hosts ?? []).map((host) => drawHost(bytes, host)),
    ...some(`bytes ${bytes.id}`, blocks, 48, draw),
    bytes.tail && element("p", "tail", element("code", "", `${bytes.tail.name}[]`), ` goes on, with stride ${bytes.tail.stride}`),
  );
}

function drawHost(bytes: Bytes, { name, location, verdict, differs }: NonNullable<Bytes["hosts"]>[number]): HTMLElement {
  const link = tile({ id: `${bytes.id} host ${name}`, name, detail: `\`${name}\`  ${verdict}`, location }, "title", name);
  return element("p", "filler", "host struct ", link, differs && element("span", "badge warn", "differs"));
}

/** The struct that holds every member of a block, as in `lights[0].`. A heading names it once. */
function commonPath(block: Piece[]): string {
  const names = block.flatMap(({ run }) => run.name ?? []);
  const steps = names[0]?.match(/[^.]*\./g) ?? [];
  while (!names.every((name) => name.startsWith(steps.join("")))) {
    steps.pop();
  }
  return steps.join("");
}

/** A grid with a line wherever a piece starts or ends. */
function drawBlock(block: Piece[], draw: (piece: Piece) => HTMLElement): HTMLElement {
  const lines = [...new Set(block.flatMap((piece) => [top(piece), bottom(piece)]))].sort((a, b) => a - b);
  const offsets = lines.slice(0, -1).map((line, at) => {
    const offset = element("span", "offset", String(line * ROW));
    offset.style.gridRow = String(at + 1);
    offset.style.setProperty("--rows", String(Math.min((lines[at + 1] ?? line) - line, TALLEST)));
    return offset;
  });
  const pieces = block.map((piece) => {
    const drawn = draw(piece);
    drawn.dataset.offset = String(piece.offset);
    drawn.style.gridRow = `${lines.indexOf(top(piece)) + 1} / ${lines.indexOf(bottom(piece)) + 1}`;
    drawn.style.setProperty("--column", String(piece.offset % ROW));
    drawn.style.setProperty("--width", String(piece.width));
    return drawn;
  });
  return element("div", "bytes", ...offsets, ...pieces);
}

function drawPiece(bytes: Bytes, { run, width, rows, isPadding, hasPadding }: Piece, path: string, marks: Marks): HTMLElement {
  const { name, type, offset, size, stride, padding, unsure, pointee, location, host = null } = run;
  if (isPadding || name === null) {
    return element("span", "padding", element("span", "", name !== null && rows > 1 ? `${rows} × ${width}` : String(rows * width)));
  }
  const inside = joined(stride !== null && `stride ${stride}`, padding > 0 && `${padding} padding`);
  const detail = `\`${type} ${name}\`  ${joined(`offset ${offset}${unsure ? "?" : ""}`, counted(size, "byte"), inside, host && `the host has \`${host.type} ${host.name}\` at ${host.offset}`, pointee && `the card \`${pointee}\` has the bytes behind it`)}`;
  const saysStride = rows > 1 && (padding > 0 || name.endsWith("]"));
  return tile(
    { id: `${bytes.id}.${name}`, name: `${bytes.name}.${name}`, detail, location },
    ["member", ...marks(run), unsure && "unsure", hasPadding && "padded", width < ROW / 2 && "slim"],
    element("span", "name", ...wrapping(name.slice(path.length))),
    element("span", "type", pointee ? `→ ${pointee}` : type),
    saysStride && element("span", "inside", hasPadding ? inside : stride !== null && `stride ${stride}`),
    host && element("span", ["host", host.differs && "differs"], host.differs ? `host: ${host.offset === offset ? host.type : `at ${host.offset}`}` : `host ${host.offset}`),
  );
}
