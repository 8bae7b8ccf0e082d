/** The running server: starts it, keeps its settings current, and carries the custom requests. */

import { execFile } from "node:child_process";
import * as os from "node:os";
import * as vscode from "vscode";
import { DidChangeConfigurationNotification, LanguageClient } from "vscode-languageclient/node";
import { findServer, type Host, LaunchError } from "./launch";
import type { BindingMap, Builds, Choice } from "./protocol";

export const SHADERS = ["file", "untitled"].flatMap((scheme) =>
  ["hlsl", "slang", "glsl"].map((language) => ({ scheme, language })),
);
const SECTIONS = ["bindlens", "slang", "shader-validator"];

export class Server implements vscode.Disposable {
  private readonly log = vscode.window.createOutputChannel("bindlens", { log: true });
  private readonly analysed = new vscode.EventEmitter<vscode.Uri>();
  private client: LanguageClient | undefined;
  private starting = Promise.resolve();

  /** Fires whenever the server has laid a document out anew. */
  readonly onDidAnalyse = this.analysed.event;

  constructor(private readonly context: vscode.ExtensionContext) {
    context.subscriptions.push(
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration("bindlens.path")) {
          void this.restart();
        } else if (SECTIONS.some((section) => event.affectsConfiguration(section)) && this.client?.isRunning()) {
          void this.client.sendNotification(DidChangeConfigurationNotification.type, { settings: settings() });
        }
      }),
    );
  }

  restart(): Promise<void> {
    this.starting = this.starting.then(() => this.start()).catch((error: unknown) => void this.explain(error));
    return this.starting;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (client?.isRunning()) {
      await client.dispose();
    }
  }

  dispose(): void {
    this.analysed.dispose();
    this.log.dispose();
  }

  bindingMap(uri: vscode.Uri): Promise<BindingMap | null> {
    return this.ask("bindlens/bindingMap", uri);
  }

  builds(uri: vscode.Uri, includers = false): Promise<Builds | null> {
    return this.ask("bindlens/builds", uri, { includers });
  }

  async choose(uri: vscode.Uri, { compiler, target, variant, entry, includer }: Choice): Promise<void> {
    await this.ask("bindlens/choose", uri, { compiler, target, variant, entry, includer });
  }

  private async ask<T>(method: string, uri: vscode.Uri, more = {}): Promise<T | null> {
    const textDocument = { uri: uri.toString() };
    return this.client?.isRunning() ? this.client.sendRequest<T | null>(method, { textDocument, ...more }) : null;
  }

  private async start(): Promise<void> {
    await this.stop();
    // The manifest restricts this setting, so VS Code hides an untrusted workspace's value.
    const configured = vscode.workspace.getConfiguration("bindlens").get("path", "").trim();
    const server = await findServer(configured, this.host());
    this.log.info(`Starting ${server.command}`);
    this.client = new LanguageClient("bindlens", server, {
      documentSelector: SHADERS,
      outputChannel: this.log,
      initializationOptions: settings,
      middleware: {
        handleDiagnostics: (uri, diagnostics, next) => {
          next(uri, diagnostics);
          this.analysed.fire(uri);
        },
      },
    });
    await this.client.start();
  }

  private host(): Host {
    const title = "Setting up bindlens";
    return {
      platform: process.platform,
      searchPath: process.env.PATH ?? "",
      home: os.homedir(),
      workspace: vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath : undefined,
      bundle: this.context.asAbsolutePath("dist/server"),
      storage: this.context.globalStorageUri.fsPath,
      run: (command, args) => this.run(command, args),
      withProgress: async (task) =>
        vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, (progress) =>
          task((message) => progress.report({ message })),
        ),
    };
  }

  private run(command: string, args: string[]): Promise<void> {
    this.log.info([command, ...args].join(" "));
    return new Promise((resolve, reject) => {
      execFile(command, args, { cwd: os.homedir(), windowsHide: true }, (error, output, errors) => {
        if (output || errors) {
          this.log.info(output + errors);
        }
        if (error) {
          reject(new Error(error.message));
        } else {
          resolve();
        }
      });
    });
  }

  private async explain(error: unknown): Promise<void> {
    this.log.error(String(error));
    const message =
      error instanceof LaunchError ? error.message : 'bindlens did not start. See its log, and check "bindlens.path".';
    const remedies = {
      "Try Again": () => this.restart(),
      "Open Settings": () => vscode.commands.executeCommand("workbench.action.openSettings", "bindlens.path"),
      "Show Log": () => this.log.show(),
    };
    const chosen = await vscode.window.showErrorMessage(message, ...(Object.keys(remedies) as (keyof typeof remedies)[]));
    if (chosen) {
      await remedies[chosen]();
    }
  }
}

function settings(): Record<string, unknown> {
  const all = vscode.workspace.getConfiguration();
  return Object.fromEntries(SECTIONS.map((section) => [section, all.get(section)]));
}
