/** The status bar item, and the lists from which a build or an includer is chosen. */

import * as path from "node:path";
import * as vscode from "vscode";
import { SURE_SHADERS } from "./files";
import { activeShader, Follower } from "./follower";
import type { Choice, Source } from "./protocol";
import type { Server } from "./server";

type Item = vscode.QuickPickItem & { act?: () => Promise<void> };

export function showStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("build", vscode.StatusBarAlignment.Right, 101);
  item.name = "bindlens: Compiler and Target";
  const follower = new Follower(server, async (uri) => {
    const answer = await server.builds(uri);
    const build = answer?.builds.find((one) => one.active);
    const document = vscode.window.activeTextEditor?.document;
    if (server.absence && (!document || vscode.languages.match(SURE_SHADERS, document))) {
      item.text = server.hasFailed ? "$(warning) bindlens: not running" : "$(loading~spin) bindlens: starting";
      item.tooltip = `${server.absence}\nClick to start it again.`;
      item.command = "bindlens.restart";
    } else if (answer && build && (!document || activeShader())) {
      const through = answer.includer && `via ${fileName(answer.includer)}`;
      item.text = `$(layout) ${[build.compiler, build.label, build.variant, through].filter(Boolean).join(" · ")}`;
      const sources = (build.sources ?? []).map((source) => `${placeOf(source)}: ${flagsOf(source)}`);
      item.tooltip = [`${build.guessed ? "Guessed" : "Configured"}: ${build.command}`, ...sources].join("\n");
      item.command = "bindlens.chooseBuild";
    } else {
      item.hide();
      return;
    }
    item.show();
  });
  return vscode.Disposable.from(item, follower, server.onDidChangeState(() => void follower.update()));
}

export async function chooseBuild(server: Server, uri: vscode.Uri): Promise<void> {
  const answer = await server.builds(uri);
  const builds = (scope: Choice["scope"]): Item[] =>
    (answer?.builds ?? []).map((build) => ({
      label: `${mark(build.active)} ${build.compiler} · ${build.label}`,
      description: [build.variant, build.guessed && "guessed"].filter(Boolean).join(" · "),
      detail: build.command,
      act: () => server.choose(uri, build, scope),
    }));
  if (!answer?.builds.length) {
    void vscode.window.showInformationMessage(server.absence ?? "bindlens has no layout for this file.");
    return;
  }
  const items: Item[] = [...builds("workspace"), { label: "", kind: vscode.QuickPickItemKind.Separator }];
  if (new Set(answer.builds.map((build) => build.target)).size > 1) {
    items.push({
      label: "$(file) Choose a target for this file only…",
      act: () => pick(builds("file"), "Show this file's bindings for"),
    });
  }
  if (answer.includer) {
    items.push({
      label: "$(references) Choose another includer…",
      description: `now ${fileName(answer.includer)}`,
      act: () => chooseIncluder(server, uri),
    });
  }
  if (answer.workspaceTarget || Object.keys(answer.choice ?? {}).length > 0) {
    items.push({
      label: "$(discard) Forget the choices",
      description: "of this file, and the workspace's target",
      act: () => server.forgetChoices(uri),
    });
  }
  const sources = answer.builds.find((build) => build.active)?.sources ?? [];
  if (sources.length > 0) {
    items.push(
      { label: "Where the flags come from", kind: vscode.QuickPickItemKind.Separator },
      ...sources.map((source) => ({
        label: `$(go-to-file) ${placeOf(source)}`,
        description: flagsOf(source),
        act: () => reveal(source),
      })),
    );
  }
  await pick(items, "Show bindings for (a target holds for the workspace)");
}

export async function chooseIncluder(server: Server, uri: vscode.Uri): Promise<void> {
  const answer = await server.builds(uri, true);
  if (!answer?.includers.length) {
    void vscode.window.showInformationMessage(server.absence ?? "No shader in the workspace includes this file.");
    return;
  }
  const items = answer.includers.map((includer) => ({
    label: `${mark(includer === answer.includer)} ${fileName(includer)}`,
    description: vscode.workspace.asRelativePath(vscode.Uri.parse(includer)),
    act: () => server.chooseIncluder(uri, includer),
  }));
  await pick(items, "Analyse this header through");
}

export function fileName(uri: string): string {
  return path.posix.basename(vscode.Uri.parse(uri).path);
}

function placeOf(source: Source): string {
  return `${vscode.workspace.asRelativePath(source.path)}:${String(source.line + 1)}`;
}

function flagsOf(source: Source): string {
  return source.certain ? source.flags : `${source.flags} (uncertain)`;
}

async function reveal(source: Source): Promise<void> {
  const selection = new vscode.Range(source.line, 0, source.line, 0);
  await vscode.window.showTextDocument(vscode.Uri.file(source.path), { selection });
}

async function pick(items: Item[], placeHolder: string): Promise<void> {
  await (await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true }))?.act?.();
}

function mark(chosen: boolean): string {
  return chosen ? "$(check)" : "$(blank)";
}
