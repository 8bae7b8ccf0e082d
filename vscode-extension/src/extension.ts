import * as vscode from "vscode";
import { COPY_DECLARATION, copyDeclaration } from "./copy";
import { activeShader } from "./follower";
import { provideMap } from "./panel";
import type { Place } from "./protocol";
import { Server } from "./server";
import { chooseBuild, chooseIncluder, showStatus } from "./status";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const forShader = (choose: typeof chooseBuild) => () => {
    const uri = activeShader();
    return uri ? choose(server, uri) : vscode.window.showInformationMessage("Put the cursor in a shader first.");
  };
  context.subscriptions.push(
    server,
    showStatus(server),
    provideMap(server, context.extensionUri),
    vscode.commands.registerCommand("bindlens.chooseBuild", forShader(chooseBuild)),
    vscode.commands.registerCommand("bindlens.chooseIncluder", forShader(chooseIncluder)),
    vscode.commands.registerCommand(COPY_DECLARATION, (place: Place) => copyDeclaration(server, place)),
    vscode.commands.registerCommand("bindlens.restart", () => server.restart()),
  );
  server.startIfNeeded();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
