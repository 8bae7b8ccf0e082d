/** The binding map's panel. The page inside it is in webview/. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { Follower } from "./follower";
import type { Location, Shown, Wish } from "./protocol";
import type { Server } from "./server";
import { fileName } from "./status";

let current: vscode.WebviewPanel | undefined;

export function showMap(server: Server, extension: vscode.Uri): void {
  if (current) {
    current.reveal();
    return;
  }
  const dist = vscode.Uri.joinPath(extension, "dist");
  const follower = new Follower(server, async (uri) => {
    if (!current?.visible) {
      return; // The page asks again when it comes back.
    }
    const map = await server.bindingMap(uri);
    const includer = map?.includer ? fileName(map.includer) : null;
    await post({ file: fileName(uri.toString()), includer, targets: map?.targets ?? [] });
  });
  current = vscode.window.createWebviewPanel("bindlens.map", "Binding Map", vscode.ViewColumn.Beside, {
    enableScripts: true,
    localResourceRoots: [dist],
  });
  current.webview.html = page(current.webview, dist);
  current.webview.onDidReceiveMessage(async (wish: Wish) => {
    if (wish.kind === "reveal") {
      await reveal(wish.location);
    } else if (wish.kind === "choose" && follower.uri) {
      await server.choose(follower.uri, wish.build);
    } else {
      await follower.update();
    }
  });
  current.onDidDispose(() => {
    current = undefined;
    follower.dispose();
  });
}

async function post(shown: Shown): Promise<void> {
  await current?.webview.postMessage(shown);
}

/** In an editor that already shows the file, else in any group but the map's own. */
async function reveal({ uri, range: { start, end } }: Location): Promise<void> {
  const file = vscode.Uri.parse(uri);
  const editors = vscode.window.visibleTextEditors;
  const editor = editors.find((one) => one.document.uri.toString() === file.toString()) ?? editors[0];
  await vscode.window.showTextDocument(file, {
    viewColumn: editor?.viewColumn ?? vscode.ViewColumn.Beside,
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
    <main><p class="empty">Open a shader to see where its resources are bound.</p></main>
    <footer></footer>
    <script nonce="${nonce}" src="${address("map.js")}"></script>
  </body>
</html>`;
}
