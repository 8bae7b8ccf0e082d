/** Arrow keys: left and right in reading order, up and down to the nearest in the next line.
 *
 * The / key goes to the filter, and Down or Enter from there to what it found.
 */

type Moves = Record<string, () => HTMLElement | undefined>;

export function buttons(): HTMLButtonElement[] {
  return [...document.querySelectorAll<HTMLButtonElement>("main button")];
}

export function moveFocus(event: KeyboardEvent, search: HTMLElement): void {
  // Many keyboards need Shift for a slash.
  if (event.altKey || event.ctrlKey || event.metaKey || (event.shiftKey && event.key !== "/")) {
    return;
  }
  const all = buttons();
  const at = all.findIndex((button) => button === document.activeElement);
  const firstTile = () => all.find((button) => button.classList.contains("tile"));
  const fromSearch: Moves = { ArrowDown: firstTile, Enter: firstTile };
  const moves: Moves = {
    "/": () => search,
    ArrowLeft: () => all[at - 1],
    ArrowRight: () => all[at + 1],
    ArrowUp: () => nearest(all, all[at], -1),
    ArrowDown: () => nearest(all, all[at], 1),
    Home: () => all[0],
    End: () => all.at(-1),
  };
  const next = (event.target === search ? fromSearch : moves)[event.key]?.();
  if (next) {
    event.preventDefault();
    next.focus();
  }
}

function nearest(all: HTMLElement[], from: HTMLElement | undefined, direction: 1 | -1): HTMLElement | undefined {
  if (!from) {
    return all[0];
  }
  const here = from.getBoundingClientRect();
  const candidates = all.map((button) => {
    const there = button.getBoundingClientRect();
    const gap = direction > 0 ? there.top - here.bottom : here.top - there.bottom;
    return { button, gap, distance: 16 * gap + Math.abs(there.left - here.left) };
  });
  return candidates.filter(({ gap }) => gap > -1).sort((a, b) => a.distance - b.distance)[0]?.button;
}
