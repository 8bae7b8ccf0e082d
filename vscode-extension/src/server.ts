/** The running server: starts it, keeps its settings current, and carries the custom requests. */

import { execFile } from "node:child_process";
import * as os from "node:os";
import * as vscode from "vscode";
import { DidChangeConfigurationNotification, type LanguageClientOptions } from "vscode-languageclient/node";
import { Choices } from "./choices";
import { Connection } from "./connection";
import { SERVED } from "./files";
import { findServer, type Host, LaunchError } from "./launch";
import type { BindingMap, Build, Builds, Choice, Declaration, Place } from "./protocol";

const SECTIONS = ["bindlens", "slang", "shader-validator"];
const STABLE = 60_000; // milliseconds; a server that ends after this long is started again unasked

export class Server implements vscode.Disposable {
  private readonly log = vscode.window.createOutputChannel("bindlens", { log: true });
  private readonly analysed = new vscode.EventEmitter<vscode.Uri>();
  private readonly stateChanged = new vscode.EventEmitter<void>();
  private readonly includerChosen = new vscode.EventEmitter<vscode.Uri>();
  private readonly choices: Choices;
  private connection: Connection | undefined;
  /** Aborted by the next restart, which then need not wait for this one. */
  private attempt: AbortController | undefined;

  /** While no server runs, a sentence for the user that says why. */
  absence: string | undefined = "bindlens starts when a shader is opened.";
  hasFailed = false;

  /** Fires whenever the server has laid a document out anew. */
  readonly onDidAnalyse = this.analysed.event;
  /** Fires when `absence` changes. */
  readonly onDidChangeState = this.stateChanged.event;
  /** Fires with the header for which the user has just chosen an includer. */
  readonly onDidChooseIncluder = this.includerChosen.event;

  constructor(private readonly context: vscode.ExtensionContext) {
    this.choices = new Choices(context.workspaceState);
    context.subscriptions.push(
      vscode.workspace.onDidOpenTextDocument(() => this.startIfNeeded()),
      // Before the rename, since the file is opened under its new name at once.
      vscode.workspace.onWillRenameFiles((event) => event.waitUntil(this.choices.follow(event.files))),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration("bindlens.path") && this.attempt) {
          void this.restart();
        } else if (SECTIONS.some((section) => event.affectsConfiguration(section))) {
          void this.client?.sendNotification(DidChangeConfigurationNotification.type, { settings: settings() });
        }
      }),
    );
  }

  /** The first start waits for a file that the server has a use for. */
  startIfNeeded(): void {
    if (!this.attempt && vscode.workspace.textDocuments.some((one) => vscode.languages.match(SERVED, one))) {
      void this.restart();
    }
  }

  async restart(): Promise<void> {
    const stopped = this.stop();
    const { signal } = (this.attempt = new AbortController());
    this.announce("bindlens is starting…");
    await stopped;
    void this.serve(signal).catch((error: unknown) => (signal.aborted ? undefined : this.explain(error)));
  }

  async stop(): Promise<void> {
    const connection = this.connection;
    this.connection = undefined;
    this.attempt?.abort();
    await connection?.stop();
  }

  dispose(): void {
    vscode.Disposable.from(this.analysed, this.stateChanged, this.includerChosen, this.log).dispose();
  }

  bindingMap(uri: vscode.Uri): Promise<BindingMap | null> {
    return this.ask("bindlens/bindingMap", uri);
  }

  builds(uri: vscode.Uri, includers = false): Promise<Builds | null> {
    return this.ask("bindlens/builds", uri, { includers });
  }

  declaration({ uri, position }: Place, language: string): Promise<Declaration | null> {
    return this.ask("bindlens/declaration", vscode.Uri.parse(uri), { position, language });
  }

  /** A kept choice should not go stale, so it names no more than it must. */
  async choose(uri: vscode.Uri, build: Build, scope: Choice["scope"] = "workspace"): Promise<void> {
    const { compiler, target, variant, entry } = build;
    const builds = (await this.builds(uri))?.builds ?? [];
    // To pick another variant or entry point is not to pick a target for every other shader.
    const keepsTarget = scope === "workspace" && !build.active && builds[0]?.target === target;
    await this.tell(uri, {
      ...(builds.some((other) => other.compiler !== compiler) && { compiler }),
      ...(!keepsTarget && { target, scope }),
      variant,
      entry,
    });
  }

  async chooseIncluder(header: vscode.Uri, includer: string): Promise<void> {
    this.includerChosen.fire(header);
    await this.tell(header, { includer });
  }

  /** Those of this file, and the workspace's target. */
  forgetChoices(uri: vscode.Uri): Promise<void> {
    return this.tell(uri, { scope: "workspace" });
  }

  private get client() {
    return this.connection?.client.isRunning() ? this.connection.client : undefined;
  }

  private async tell(uri: vscode.Uri, choice: Choice): Promise<void> {
    const answer = await this.ask<Builds>("bindlens/choose", uri, choice);
    if (answer) {
      await this.choices.keep(uri, answer);
    }
  }

  private async ask<T>(method: string, uri: vscode.Uri, more = {}): Promise<T | null> {
    const client = this.client;
    const answer = client?.sendRequest<T | null>(method, { textDocument: { uri: uri.toString() }, ...more });
    // A request that is lost with its server is no news: `absence` tells of that.
    return answer?.catch((error: unknown) => (client === this.client ? Promise.reject(error as Error) : null)) ?? null;
  }

  /** Runs one server to its end. */
  private async serve(signal: AbortSignal): Promise<void> {
    // The manifest restricts this setting, so VS Code hides an untrusted workspace's value.
    const configured = vscode.workspace.getConfiguration("bindlens").get("path", "").trim();
    const server = await findServer(configured, this.host(signal));
    signal.throwIfAborted();
    this.log.info(`Starting ${server.command}`);
    const connection = (this.connection = new Connection(server, this.clientOptions()));
    const failure = await connection.start();
    signal.throwIfAborted();
    if (failure) {
      await connection.stop();
      throw new LaunchError(
        configured
          ? `"bindlens.path" is "${configured}", which ${failure}. Correct it, or clear it.`
          : `${server.command} ${failure}. See the log, or set "bindlens.path".`,
      );
    }
    this.announce(undefined);
    const started = Date.now();
    const end = await connection.ended;
    signal.throwIfAborted();
    if (Date.now() - started < STABLE) {
      throw new LaunchError(`The server ${end}. Its log may say why.`);
    }
    this.log.error(`The server ${end}.`);
    await this.restart();
  }

  private clientOptions(): LanguageClientOptions {
    return {
      documentSelector: SERVED,
      outputChannel: this.log,
      initializationOptions: settings,
      middleware: {
        didOpen: async (document, next) => {
          await next(document);
          for (const choice of this.choices.toReplay(document.uri)) {
            this.ask("bindlens/choose", document.uri, choice).catch((error: unknown) => this.log.warn(String(error)));
          }
        },
        handleDiagnostics: (uri, diagnostics, next) => {
          next(uri, diagnostics);
          this.analysed.fire(uri);
        },
      },
    };
  }

  private announce(absence: string | undefined, hasFailed = false): void {
    this.absence = absence;
    this.hasFailed = hasFailed;
    this.stateChanged.fire();
  }

  private host(signal: AbortSignal): Host {
    const title = "Setting up bindlens";
    return {
      platform: process.platform,
      searchPath: process.env.PATH ?? "",
      home: os.homedir(),
      workspace: vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath : undefined,
      bundle: this.context.asAbsolutePath("dist/server"),
      storage: this.context.globalStorageUri.fsPath,
      run: (command, args) => this.run(command, args, signal),
      withProgress: async (task) =>
        vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, (progress) =>
          task((message) => progress.report({ message })),
        ),
    };
  }

  private run(command: string, args: string[], signal: AbortSignal): Promise<void> {
    this.log.info([command, ...args].join(" "));
    return new Promise((resolve, reject) => {
      execFile(command, args, { cwd: os.homedir(), windowsHide: true, signal }, (error, output, errors) => {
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
    const cause = error instanceof LaunchError ? error.message : 'See its log, and check "bindlens.path".';
    const message = `bindlens is not running. ${cause}`;
    this.announce(message, true);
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
