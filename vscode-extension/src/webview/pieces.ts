/** Cuts a buffer's runs into the rectangles that they cover in rows of 16 bytes. */

import type { Run } from "../protocol";

export const ROW = 16;

export interface Piece {
  run: Run;
  /** Of its top left corner, in bytes. */
  offset: number;
  width: number;
  rows: number;
  isPadding: boolean;
  /** It stands for values with padding between them, which no rectangle can show. */
  hasPadding: boolean;
}

export const top = (piece: Piece): number => Math.floor(piece.offset / ROW);
export const bottom = (piece: Piece): number => top(piece) + piece.rows;

/** Pieces that share a row are in one block, so each block can be drawn or left out by itself. */
export function blocksOf(runs: Run[]): Piece[][] {
  const blocks: Piece[][] = [];
  let end = 0;
  for (const piece of runs.flatMap(cut).sort((a, b) => a.offset - b.offset)) {
    if (top(piece) >= end) {
      blocks.push([]);
    }
    blocks.at(-1)?.push(piece);
    end = Math.max(end, bottom(piece));
  }
  return blocks;
}

function cut(run: Run): Piece[] {
  const { offset, size, width, padding } = run;
  const plain = { run, isPadding: run.name === null, hasPadding: false };
  if (padding > 0 && width !== null && (run.stride ?? size) === ROW && offset % ROW === 0) {
    // A column of values, and one of padding. On Direct3D the last row has no padding.
    const gaps = { ...plain, offset: offset + width, width: ROW - width, rows: Math.floor(size / ROW), isPadding: true };
    return [{ ...plain, offset, width, rows: run.count }, gaps];
  }
  // The rest of its first row, its whole rows, and the start of its last.
  const end = offset + size;
  const head = Math.min(end, Math.ceil(offset / ROW) * ROW);
  const tail = Math.max(head, end - (end % ROW));
  const spans = [[offset, head], [head, tail], [tail, end]] as const;
  return spans
    .filter(([from, to]) => to > from)
    .map(([from, to]) => ({ ...plain, offset: from, width: Math.min(to - from, ROW), rows: Math.ceil((to - from) / ROW), hasPadding: padding > 0 }));
}
