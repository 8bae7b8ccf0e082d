/** One run of the server. However it fails, the caller hears of it once, and the user is shown nothing. */

import { spawn } from "node:child_process";
import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  type InitializeParams,
  LanguageClient,
  type LanguageClientOptions,
} from "vscode-languageclient/node";
import { COPY_DECLARATION } from "./copy";
import type { Command } from "./launch";

const PATIENCE = 30; // seconds; a virus scanner can hold up Python's first start

class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { [COPY_DECLARATION]: true };
  }
}

export class Connection {
  readonly client: LanguageClient;
  /** Gives what became of the process, as in "ended with code 1". */
  readonly ended: Promise<string>;
  private readonly process;

  constructor({ command, args }: Command, options: LanguageClientOptions) {
    const cwd = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
    this.process = spawn(command, args, { cwd, windowsHide: true });
    this.ended = new Promise((resolve) => {
      this.process.on("error", (error) => resolve(`could not be run (${error.message})`));
      this.process.on("exit", (code, signal) => resolve(`ended with ${signal ?? `code ${String(code)}`}`));
    });
    this.client = new QuietClient("bindlens", () => Promise.resolve(this.process), {
      ...options,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue }),
        closed: () => ({ action: CloseAction.DoNotRestart }),
      },
    });
  }

  /** Gives nothing once the server has answered, or else what went wrong. */
  start(): Promise<string | undefined> {
    const silence = new Promise<string>((resolve) => {
      setTimeout(resolve, PATIENCE * 1000, `gave no answer in ${String(PATIENCE)} seconds`).unref();
    });
    const answer = this.client.start().then(
      () => undefined,
      () => Promise.race([this.ended, silence]),
    );
    return Promise.race([answer, this.ended, silence]);
  }

  /** A server that does not leave within two seconds of being asked, or never answered, is killed. */
  async stop(): Promise<void> {
    if (this.client.isRunning()) {
      await this.client.dispose().catch(() => undefined);
    }
    this.process.stdin.destroy(); // This also ends a server behind a script.
    this.process.kill("SIGKILL");
  }
}
