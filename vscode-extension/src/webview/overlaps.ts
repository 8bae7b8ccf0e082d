/** The badge that counts overlaps and leads to them. */

import type { Row } from "../protocol";
import { button, counted } from "./dom";

/** Each click goes to the next overlap: within the badge's card, or else on the whole page. */
export function overlapBadge(rows: Row[]): HTMLElement | false {
  const count = rows.flatMap((row) => row.cells).filter((cell) => cell.clash).length;
  let clicks = 0;
  const goToNext = () => {
    const clash = (badge.closest(".card") ?? document).querySelectorAll(".card .clash")[clicks++ % count];
    clash?.scrollIntoView({ block: "center" });
    clash?.querySelector("button")?.focus({ preventScroll: true });
  };
  const badge = button("badge bad", goToNext, counted(count, "overlap"));
  badge.title = "Go to the next overlap";
  return count > 0 && badge;
}
