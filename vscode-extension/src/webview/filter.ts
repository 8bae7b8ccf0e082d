/** The filter: every word must be part of a name or a type, or name a slot, as `t7 space2` does. */

import type { Occupant, Row } from "../protocol";

const SLOT = /^([btus]|binding|buffer|texture|sampler|in|out|v|o|loc|location|unit)(\d+)$/;
const SPACE = /^(space|set|group)\d+$/;
const KINDS: Record<string, string[]> = {
  in: ["input"],
  v: ["input"],
  out: ["output"],
  o: ["output"],
  loc: ["uniform"],
  location: ["input", "output", "uniform"],
  binding: ["binding", "uniform_block", "storage_block", "texture_unit", "image_unit", "atomic_counter"],
  unit: ["texture_unit", "image_unit"],
};

export class Filter {
  private readonly words: string[];

  constructor(
    text: string,
    readonly hideUnused: boolean,
  ) {
    const joined = text.toLowerCase().replace(/\b(space|set|group|binding|buffer|texture|sampler|in|out|loc|location|unit)[\s(]+(\d+)\)?/g, "$1$2");
    this.words = joined.split(/[\s,]+/).filter(Boolean);
  }

  get isEmpty(): boolean {
    return this.words.length === 0;
  }

  keeps(one: Occupant, row: Row): boolean {
    const text = [one.entry, one.name, one.type, one.semantic, ...one.marks].join(" ");
    return !(this.hideUnused && one.unused) && this.words.every((word) => isIn(word, text) || isHeld(word, one, row));
  }

  finds(text: string): boolean {
    return this.words.every((word) => isIn(word, text));
  }
}

/** A word that reads as a slot must start a word of the text, or `t4` would find `float4`. */
function isIn(word: string, text: string): boolean {
  return SLOT.test(word) || SPACE.test(word) ? new RegExp(`\\b${word}`, "i").test(text) : text.toLowerCase().includes(word);
}

function isHeld(word: string, { index, count }: Occupant, { space, kind }: Row): boolean {
  const [, prefix, digits] = SLOT.exec(word) ?? [];
  if (prefix === undefined) {
    const title = space.replace(" ", "").toLowerCase();
    return SPACE.test(word) ? word === title : title.startsWith(word);
  }
  const slot = Number(digits);
  return (KINDS[prefix] ?? [prefix]).includes(kind) && index !== null && index <= slot && slot < index + (count ?? Infinity);
}
