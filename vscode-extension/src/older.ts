/** Fills in what a server of the first release, which may be the one on PATH, leaves out of its map. */

import type { BindingMap, Bytes, Cell } from "./protocol";

export function completed(map: BindingMap): BindingMap {
  if (map.files) {
    return map;
  }
  const targets = map.targets.map((target) => ({
    ...target,
    rows: target.rows.map((row) => ({ ...row, cells: row.cells.map(completedCell) })),
    buffers: target.buffers.map(completedBytes),
  }));
  return { ...map, targets };
}

function completedCell(cell: Cell): Cell {
  const { index, count, occupants } = cell;
  const added = { index, count, entry: "", array: "", semantic: "", marks: [], shared: occupants.length > 1 };
  return { ...cell, occupants: occupants.map((one) => ({ ...one, ...added, id: one.name })) };
}

function completedBytes(bytes: Bytes): Bytes {
  const runs = bytes.runs.map((run) => ({ ...run, padding: 0, count: 1, stride: null, width: null, pointee: null }));
  return { ...bytes, runs, id: bytes.name, entry: "", slot: "", unused: false, unsure: false, padding: null, tail: null, pointers: null };
}
