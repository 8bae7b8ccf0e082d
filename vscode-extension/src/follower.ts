/** Keeps a view in step with the shader that the user is working on. */

import * as vscode from "vscode";
import { SHADERS } from "./files";
import type { Server } from "./server";

export function activeShader(): vscode.Uri | undefined {
  const document = vscode.window.activeTextEditor?.document;
  return document && vscode.languages.match(SHADERS, document) ? document.uri : undefined;
}

/** Stays with the last shader while the focus is elsewhere, and has one update under way at most. */
export class Follower implements vscode.Disposable {
  uri = activeShader();
  private busy = false;
  private stale = false;
  private readonly listeners: vscode.Disposable;

  constructor(
    server: Server,
    private readonly show: (uri: vscode.Uri) => Promise<void>,
  ) {
    this.listeners = vscode.Disposable.from(
      vscode.window.onDidChangeActiveTextEditor(() => {
        this.uri = activeShader() ?? this.uri;
        void this.update();
      }),
      server.onDidAnalyse((uri) => {
        this.uri = activeShader() ?? this.uri;
        if (uri.toString() === this.uri?.toString()) {
          void this.update();
        }
      }),
    );
  }

  async update(): Promise<void> {
    this.stale = true;
    if (this.busy) {
      return;
    }
    this.busy = true;
    try {
      while (this.stale && this.uri) {
        this.stale = false;
        await this.show(this.uri);
      }
    } finally {
      this.busy = false;
    }
  }

  dispose(): void {
    this.uri = undefined;
    this.listeners.dispose();
  }
}
