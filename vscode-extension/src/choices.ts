/** The user's choices, kept with the workspace so that they outlive the server and the window. */

import type * as vscode from "vscode";
import type { Builds, Choice } from "./protocol";

const TARGET = "target";

export class Choices {
  constructor(private readonly state: vscode.Memento) {}

  /** Keeps what the server says is chosen now. */
  async keep(uri: vscode.Uri, { choice, workspaceTarget }: Builds): Promise<void> {
    const own = choice && Object.keys(choice).length > 0 ? choice : undefined;
    await Promise.all([this.state.update(TARGET, workspaceTarget ?? undefined), this.state.update(key(uri), own)]);
  }

  /** What a server must be told when a document opens, in order. */
  toReplay(uri: vscode.Uri): Choice[] {
    const target = this.state.get<string>(TARGET);
    const own = this.state.get<Choice>(key(uri));
    return [...(target ? [{ target, scope: "workspace" as const }] : []), ...(own ? [own] : [])];
  }
}

function key(uri: vscode.Uri): string {
  return `choice ${uri.toString()}`;
}
