/** The user's choices, kept with the workspace so that they outlive the server and the window. */

import type * as vscode from "vscode";
import type { Builds, Choice } from "./protocol";

const TARGET = "target";
const OWN = "choice "; // followed by a file's URI

export class Choices {
  constructor(private readonly state: vscode.Memento) {}

  /** Keeps what the server says is chosen now. */
  async keep(uri: vscode.Uri, { choice, workspaceTarget }: Builds): Promise<void> {
    const own = choice && Object.keys(choice).length > 0 ? choice : undefined;
    await Promise.all([this.state.update(TARGET, workspaceTarget ?? undefined), this.state.update(key(uri), own)]);
  }

  /** Takes the choices along when a file or a folder is renamed. */
  async follow(renames: vscode.FileWillRenameEvent["files"]): Promise<void> {
    const moved = (uri: string) => {
      const rename = renames.find(({ oldUri }) => `${uri}/`.startsWith(`${oldUri.toString()}/`));
      return rename ? rename.newUri.toString() + uri.slice(rename.oldUri.toString().length) : uri;
    };
    for (const name of this.state.keys().filter((one) => one.startsWith(OWN))) {
      const choice = this.state.get<Choice>(name);
      const includer = choice?.includer && moved(choice.includer);
      const newName = OWN + moved(name.slice(OWN.length));
      if (newName !== name || includer !== choice?.includer) {
        await this.state.update(name, undefined);
        await this.state.update(newName, { ...choice, includer });
      }
    }
  }

  /** What a server must be told when a document opens, in order. */
  toReplay(uri: vscode.Uri): Choice[] {
    const target = this.state.get<string>(TARGET);
    const own = this.state.get<Choice>(key(uri));
    return [...(target ? [{ target, scope: "workspace" as const }] : []), ...(own ? [own] : [])];
  }
}

function key(uri: vscode.Uri): string {
  return OWN + uri.toString();
}
