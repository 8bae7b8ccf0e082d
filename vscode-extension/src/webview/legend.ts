/** What each colour and mark means. The samples have the classes of the real things. */

import { element } from "./dom";

const KINDS = { constant: "constants", read: "read-only", write: "writable", sampler: "sampler", varying: "input or output", other: "other" };

const MARKS: [classes: string, sample: string, meaning: string][] = [
  ["tile read", "auto", "The compiler chose the slot, so other declarations can move it."],
  ["tile read range", "t0-t3", "An array. With “t0…” or “[]”, it is unbounded."],
  ["tile read unused", "unused", "No entry point needs it. If the compiler drops it, another may have its slot."],
  ["tile constant hidden", "hidden", "The source never names it: $Globals, a counter, a heap."],
  ["tile read unsure", "t0?", "It depends on something that bindlens does not know."],
  ["tile varying", "v1.zw", "The register or location, and the components that it takes. Its semantic follows."],
  ["tile varying", "patch", "Not per vertex, but per patch or per primitive; or in another stream, or a second blend source."],
  ["gap", "free", "Slots that nothing takes."],
  ["shared", "shared", "Several resources in use have one slot, with no warning."],
  ["shared clash", "overlap", "The same, with a warning or an error."],
  ["tile member", "name", "A buffer's member, in rows of 16 bytes."],
  ["tile member", "→ Seed*", "A pointer. The struct behind it has a card of that name."],
  ["padding", "12", "Bytes of padding."],
  ["tile member padded", "a[1-7]", "Elements that have padding within or between them."],
  ["tile member moved", "name", "Its offset or stride differs between targets."],
  ["tile member found", "name", "It matches the filter."],
];

export function drawLegend(): HTMLElement {
  const kinds = Object.entries(KINDS).map(([category, text]) => element("span", `key ${category}`, text));
  const marks = MARKS.flatMap(([classes, sample, meaning]) => [
    element("dt", "", element("span", classes, element("span", "slot", sample))),
    element("dd", "", meaning),
  ]);
  return element("aside", "legend", element("p", "kinds", ...kinds), element("dl", "", ...marks));
}
