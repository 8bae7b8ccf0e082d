/** What the page remembers. VS Code keeps it while the panel is hidden, and across a reload. */

import type { Wish } from "../protocol";

const MAX_FILES = 50;

interface FileMemory {
  scroll: number;
  /** The cards and long lists that the user has opened or folded, by their keys. */
  open: Record<string, boolean>;
}

interface Memory {
  /** The file that is shown. The panel reads it after a reload. */
  uri?: string;
  filter: string;
  hideUnused: boolean;
  /** The one that was shown last comes last. */
  files: Record<string, FileMemory>;
}

const host = acquireVsCodeApi<Memory>();

export const memory: Memory = host.getState() ?? { filter: "", hideUnused: false, files: {} };

export function send(wish: Wish): void {
  host.postMessage(wish);
}

export function save(): void {
  host.setState(memory);
}

export function ofFile(): FileMemory {
  return (memory.files[memory.uri ?? ""] ??= { scroll: 0, open: {} });
}

export function switchTo(uri: string): void {
  memory.uri = uri;
  const others = Object.entries(memory.files).filter(([other]) => other !== uri);
  memory.files = { ...Object.fromEntries(others.slice(1 - MAX_FILES)), [uri]: ofFile() };
  save();
}

/** Applies a change that the user made, and has the page drawn again. */
export function change(apply: () => void): void {
  apply();
  save();
  window.dispatchEvent(new Event("redraw"));
}
