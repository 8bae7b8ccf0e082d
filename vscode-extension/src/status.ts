/** The status bar item, and the lists from which a build or an includer is chosen. */

import * as path from "node:path";
import * as vscode from "vscode";
import { activeShader, Follower } from "./follower";
import type { Server } from "./server";

type Item = vscode.QuickPickItem & { act?: () => Promise<void> };

export function showStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("build", vscode.StatusBarAlignment.Right, 101);
  item.name = "bindlens: Compiler and Target";
  item.command = "bindlens.chooseBuild";
  const follower = new Follower(server, async (uri) => {
    const answer = await server.builds(uri);
    const build = answer?.builds.find((one) => one.active);
    if (!answer || !build || (vscode.window.activeTextEditor && !activeShader())) {
      item.hide();
      return;
    }
    const through = answer.includer && `via ${fileName(answer.includer)}`;
    item.text = `$(layout) ${[build.compiler, build.label, build.variant, through].filter(Boolean).join(" · ")}`;
    item.tooltip = `${build.guessed ? "Guessed" : "Configured"}: ${build.command}`;
    item.show();
  });
  return vscode.Disposable.from(item, follower);
}

export async function chooseBuild(server: Server, uri: vscode.Uri): Promise<void> {
  const answer = await server.builds(uri);
  const items: Item[] = (answer?.builds ?? []).map((build) => ({
    label: `${mark(build.active)} ${build.compiler} · ${build.label}`,
    description: [build.variant, build.guessed && "guessed"].filter(Boolean).join(" · "),
    detail: build.command,
    act: () => server.choose(uri, build),
  }));
  if (answer?.includer) {
    items.push(
      { label: "", kind: vscode.QuickPickItemKind.Separator },
      {
        label: "$(references) Choose another includer…",
        description: `now ${fileName(answer.includer)}`,
        act: () => chooseIncluder(server, uri),
      },
    );
  }
  await pick(items, "Show bindings for", "bindlens has no layout for this file.");
}

export async function chooseIncluder(server: Server, uri: vscode.Uri): Promise<void> {
  const answer = await server.builds(uri, true);
  const items = answer?.includers.map((includer) => ({
    label: `${mark(includer === answer.includer)} ${fileName(includer)}`,
    description: vscode.workspace.asRelativePath(vscode.Uri.parse(includer)),
    act: () => server.choose(uri, { includer }),
  }));
  await pick(items ?? [], "Analyse this header through", "No shader in the workspace includes this file.");
}

export function fileName(uri: string): string {
  return path.posix.basename(vscode.Uri.parse(uri).path);
}

async function pick(items: Item[], placeHolder: string, ifNone: string): Promise<void> {
  if (items.length === 0) {
    void vscode.window.showInformationMessage(ifNone);
    return;
  }
  await (await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true }))?.act?.();
}

function mark(chosen: boolean): string {
  return chosen ? "$(check)" : "$(blank)";
}
