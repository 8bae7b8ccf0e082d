/** Decides which shader the binding map shows, and keeps its map current. */

import * as vscode from "vscode";
import { Follower } from "./follower";
import { completed } from "./older";
import type { BindingMap, Shown } from "./protocol";
import type { Server } from "./server";
import { fileName } from "./status";

export class Subject implements vscode.Disposable {
  private map: BindingMap | null = null;
  private stale = true;
  /** The file to which the map itself has led the user. */
  private visited: vscode.Uri | undefined;
  private readonly follower: Follower;
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly panel: vscode.WebviewPanel,
    public shader: vscode.Uri | undefined,
  ) {
    this.follower = new Follower(server, (active) => this.follow(active));
    this.follower.uri ??= shader;
    this.listeners = vscode.Disposable.from(
      this.follower,
      server.onDidChangeState(() => this.refresh()),
      server.onDidAnalyse((uri) => isSame(uri, this.shader) && this.refresh()),
      server.onDidChooseIncluder((header) => {
        this.shader = header;
        return this.refresh();
      }),
    );
  }

  refresh(): Promise<void> {
    this.stale = true;
    return this.follower.uri ? this.follower.update() : this.post();
  }

  willVisit(file: vscode.Uri): void {
    this.visited = file;
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private async follow(active: vscode.Uri): Promise<void> {
    if (!this.panel.visible) {
      return; // The page asks again when it comes back.
    }
    await this.load();
    if (!this.shader || (await this.leadsAway(active))) {
      [this.shader, this.visited, this.stale] = [active, undefined, true];
      await this.load();
    }
  }

  /** The map stays for a file that is no shader, and for a header of the shader that it shows. */
  private async leadsAway(active: vscode.Uri): Promise<boolean> {
    const answer = isSame(active, this.shader) || isSame(active, this.visited) ? null : await this.server.builds(active);
    if (!answer?.builds.length) {
      return false;
    }
    return !answer.includer || !this.map?.files?.some((file) => isSame(vscode.Uri.parse(file), active));
  }

  private async load(): Promise<void> {
    const { shader } = this;
    if (this.stale && shader) {
      this.stale = false;
      const map = (await reopen(shader)) ? await this.server.bindingMap(shader) : null;
      this.map = map && completed(map);
      await this.post(shader);
    }
  }

  private async post(shader?: vscode.Uri): Promise<void> {
    const uri = shader?.toString() ?? null;
    const file = uri ? fileName(uri) : "";
    const targets = this.map?.targets ?? [];
    const nothing = uri ? `bindlens has no layout for ${file}.` : "Open a shader to see where its resources are bound.";
    const shown: Shown = {
      uri,
      file,
      includer: this.map?.includer ? fileName(this.map.includer) : null,
      targets,
      absence: targets.length > 0 ? null : (this.server.absence ?? nothing),
    };
    await this.panel.webview.postMessage(shown);
  }
}

/** The server follows only open documents, so one whose tab is gone is opened again without a tab. */
async function reopen(uri: vscode.Uri): Promise<boolean> {
  if (uri.scheme === "untitled") {
    return true; // To open it would make a new one.
  }
  return vscode.workspace.openTextDocument(uri).then(
    () => true,
    () => false,
  );
}

function isSame(one: vscode.Uri, other: vscode.Uri | undefined): boolean {
  return one.toString() === other?.toString();
}
