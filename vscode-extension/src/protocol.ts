/** What bindlens adds to LSP. docs/protocol.md describes each field. */

export interface Location {
  uri: string;
  range: Record<"start" | "end", { line: number; character: number }>;
}

/** The argument of the command that copies a declaration. */
export interface Place {
  uri: string;
  position: Location["range"]["start"];
}

export interface Declaration {
  text: string | null;
  refusal: string | null;
}

export interface Build {
  compiler: string;
  target: string;
  variant: string;
  entry: string;
  label: string;
  command: string;
  guessed: boolean;
  active: boolean;
  /** A server of an earlier release leaves it out. */
  sources?: Source[];
}

export interface Source {
  flags: string;
  path: string;
  line: number;
  certain: boolean;
}

export interface Builds {
  builds: Build[];
  includer: string | null;
  includers: string[];
  /** A server of an earlier release leaves these two out. */
  choice?: Choice;
  workspaceTarget?: string | null;
}

export type Choice = Partial<Record<"compiler" | "target" | "variant" | "entry" | "includer", string>> & {
  scope?: "file" | "workspace";
};

export interface Occupant {
  name: string;
  type: string;
  category: "constant" | "read" | "write" | "sampler" | "varying" | "other";
  slot: string;
  reason: string;
  automatic: boolean;
  hidden: boolean;
  unused: boolean;
  unsure: boolean;
  location: Location | null;
  id: string;
  index: number | null;
  count: number | null;
  entry: string;
  array: string;
  semantic: string;
  marks: string[];
  shared: boolean;
}

export interface Cell {
  label: string;
  index: number | null;
  count: number | null;
  clash: boolean;
  occupants: Occupant[];
}

export interface Row {
  space: string;
  kind: string;
  cells: Cell[];
}

export interface Run {
  name: string | null;
  type: string;
  offset: number;
  size: number;
  unsure: boolean;
  location: Location | null;
  padding: number;
  count: number;
  stride: number | null;
  width: number | null;
  pointee: string | null;
  host?: { name: string; type: string; offset: number; size: number; differs: boolean } | null;
}

export interface Bytes {
  name: string;
  packing: string;
  size: number;
  stride: number | null;
  runs: Run[];
  location: Location | null;
  id: string;
  entry: string;
  slot: string;
  unused: boolean;
  unsure: boolean;
  padding: number | null;
  tail: { name: string; offset: number; stride: number; padding: number } | null;
  pointers: string[] | null;
  hosts?: { name: string; location: Location; verdict: string; differs: boolean }[];
}

export interface TargetMap {
  build: Build;
  doubts: string[];
  rows: Row[];
  buffers: Bytes[];
}

export interface BindingMap {
  includer: string | null;
  /** A server of an earlier release leaves it out. For what else it leaves out, see older.ts. */
  files?: string[];
  targets: TargetMap[];
}

/** From the extension to the map's page. */
export interface Shown {
  uri: string | null;
  file: string;
  includer: string | null;
  targets: TargetMap[];
  /** Why there are no targets. */
  absence: string | null;
}

/** From the map's page to the extension. */
export type Wish = { kind: "ready" } | { kind: "reveal"; location: Location } | { kind: "choose"; build: Build };
