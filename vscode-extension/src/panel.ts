/** The binding map's panel. The page inside it is in webview/. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Location, Wish } from "./protocol";
import type { Server } from "./server";
import { Subject } from "./subject";

const VIEW_TYPE = "bindlens.map";

/** Adds the command that opens the map, and brings an open map back after a reload. */
export function provideMap(server: Server, extension: vscode.Uri): vscode.Disposable {
  let current: vscode.WebviewPanel | undefined;
  const adopt = (panel: vscode.WebviewPanel, shader?: vscode.Uri) => {
    current?.dispose();
    current = panel;
    panel.onDidDispose(() => (current = undefined));
    fill(panel, server, extension, shader);
  };
  return vscode.Disposable.from(
    vscode.commands.registerCommand("bindlens.showMap", () => {
      const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
      if (current) {
        const wouldCover = current.viewColumn === vscode.window.activeTextEditor?.viewColumn;
        current.reveal(wouldCover ? beside.viewColumn : undefined, true);
      } else {
        adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "Binding Map", beside));
      }
    }),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: (panel, memory?: { uri?: string }) => {
        adopt(panel, memory?.uri ? vscode.Uri.parse(memory.uri) : undefined);
        return Promise.resolve();
      },
    }),
  );
}

function fill(panel: vscode.WebviewPanel, server: Server, extension: vscode.Uri, shader: vscode.Uri | undefined): void {
  const dist = vscode.Uri.joinPath(extension, "dist");
  const subject = new Subject(server, panel, shader);
  panel.onDidDispose(() => subject.dispose());
  panel.webview.options = { enableScripts: true, localResourceRoots: [dist] };
  panel.webview.html = page(panel.webview, dist);
  panel.webview.onDidReceiveMessage(async (wish: Wish) => {
    if (wish.kind === "reveal") {
      subject.willVisit(vscode.Uri.parse(wish.location.uri));
      await reveal(wish.location, panel);
    } else if (wish.kind === "choose" && subject.shader) {
      await server.choose(subject.shader, wish.build);
    } else {
      await subject.refresh();
    }
  });
}

/** In an editor that already shows the file, else in any group but the map's own. */
async function reveal({ uri, range: { start, end } }: Location, panel: vscode.WebviewPanel): Promise<void> {
  const file = vscode.Uri.parse(uri);
  const editors = vscode.window.visibleTextEditors;
  const editor = editors.find((one) => one.document.uri.toString() === file.toString()) ?? editors[0];
  const group = vscode.window.tabGroups.all.find((one) => one.viewColumn !== panel.viewColumn);
  await vscode.window.showTextDocument(file, {
    viewColumn: (editor ?? group)?.viewColumn ?? vscode.ViewColumn.Beside,
    selection: new vscode.Range(start.line, start.character, end.line, end.character),
  });
}

function page(webview: vscode.Webview, dist: vscode.Uri): string {
  const nonce = randomUUID();
  const address = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'; base-uri 'none'; form-action 'none'">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="stylesheet" nonce="${nonce}" href="${address("map.css")}">
    <title>Binding Map</title>
  </head>
  <body>
    <script nonce="${nonce}" src="${address("map.js")}"></script>
  </body>
</html>`;
}
