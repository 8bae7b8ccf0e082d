import assert from "node:assert/strict";
import { test } from "node:test";
import type * as vscode from "vscode";
import { Choices } from "../src/choices";
import type { Builds } from "../src/protocol";

function memento(): vscode.Memento {
  const kept = new Map<string, unknown>();
  return {
    keys: () => [...kept.keys()],
    get: (key: string) => kept.get(key),
    update: (key, value) => Promise.resolve(void kept.set(key, value)),
  };
}

// A real `Uri` exists only inside VS Code.
const uri = (path: string) => ({ toString: () => `file:///${path}` }) as unknown as vscode.Uri;

void test("choices follow a renamed folder, and leave one whose name only starts alike", async () => {
  const choices = new Choices(memento());
  const choice = { variant: "FOG=1", includer: "file:///old/lit.hlsl" };
  for (const path of ["old/a.hlsli", "older/a.hlsli"]) {
    await choices.keep(uri(path), { choice } as Builds);
  }
  await choices.follow([{ oldUri: uri("old"), newUri: uri("new") }]);
  const followed = [{ variant: "FOG=1", includer: "file:///new/lit.hlsl" }];
  assert.deepEqual(choices.toReplay(uri("old/a.hlsli")), []);
  assert.deepEqual(choices.toReplay(uri("new/a.hlsli")), followed);
  assert.deepEqual(choices.toReplay(uri("older/a.hlsli")), followed);
});
