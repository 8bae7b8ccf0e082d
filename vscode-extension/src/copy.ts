/** The code action that copies a buffer's declaration. The server offers it, and the editor carries it out. */

import * as vscode from "vscode";
import type { Place } from "./protocol";
import type { Server } from "./server";

export const COPY_DECLARATION = "bindlens.copyDeclaration";

const LANGUAGES = [
  { label: "C++", language: "cpp" },
  { label: "Rust", language: "rust" },
  { label: "C#", language: "csharp" },
  { label: "TypeScript", language: "typescript" },
];

export async function copyDeclaration(server: Server, place: Place): Promise<void> {
  const chosen = await vscode.window.showQuickPick(LANGUAGES, { placeHolder: "Copy the declaration in" });
  const answer = chosen && (await server.declaration(place, chosen.language));
  if (chosen && answer?.text) {
    await vscode.env.clipboard.writeText(answer.text);
    vscode.window.setStatusBarMessage(`Copied as ${chosen.label}`, 5000);
  } else if (answer?.refusal) {
    // A notification would make a link of Markdown in a user's text; a dialog shows it as it is.
    await vscode.window.showWarningMessage("Nothing was copied.", { modal: true, detail: answer.refusal });
  }
}
