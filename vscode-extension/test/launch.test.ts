import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { test, type TestContext } from "node:test";
import { findServer, type Host } from "../src/launch";

/** Real folders, and programs that only pretend to run. `fails` picks the command lines that fail. */
function machine(context: TestContext, programs: string[], fails = /$^/, platform: NodeJS.Platform = "linux") {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "bindlens é "));
  context.after(() => fs.rmSync(root, { recursive: true }));
  const at = (name: string) => path.join(root, name);
  const create = (file: string, content = "") => {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content, { mode: 0o755 });
  };
  [...programs, "bundle/bindlens-1-py3-none-any.whl"].forEach((name) => create(at(name)));
  const ran: string[][] = [];
  const steps: string[] = [];
  const host: Host = {
    platform,
    searchPath: [at("first"), at("second")].join(platform === "win32" ? ";" : ":"),
    home: at("home"),
    workspace: at("project"),
    bundle: at("bundle"),
    storage: at("storage"),
    run(command, args) {
      ran.push([command, ...args]);
      if (!fs.existsSync(command) || fails.test([command, ...args].join(" "))) {
        return Promise.reject(new Error("failed"));
      }
      if (args.includes("venv")) {
        create(path.join(args.at(-1) ?? "", platform === "win32" ? "Scripts/python.exe" : "bin/python"));
      }
      return Promise.resolve();
    },
    withProgress: (task) => task((step) => steps.push(step)),
  };
  const runsOf = (word: string) => ran.filter((words) => words.includes(word));
  return { host, at, create, steps, runsOf };
}

for (const [configured, program] of [
  ["tools/lens", "project/tools/lens"],
  ["${workspaceFolder}/tools/lens", "project/tools/lens"],
  ["~/lens", "home/lens"],
  ["lens", "second/lens"],
] as const) {
  void test(`the configured ${configured} comes before PATH`, async (context) => {
    const { host, at } = machine(context, [program, "first/bindlens"]);
    assert.deepEqual(await findServer(configured, host), { command: at(program), args: ["serve"] });
  });
}

void test("a wrong configured path is reported, not passed over", async (context) => {
  const { host } = machine(context, ["first/bindlens", "project/tools/lens"]);
  await assert.rejects(findServer("./tools", host), /"bindlens.path" is ".\/tools"/);
});

void test("PATH comes before a private environment", async (context) => {
  const { host, at, steps } = machine(context, ["first/python3", "second/bindlens"]);
  assert.equal((await findServer("", host)).command, at("second/bindlens"));
  assert.deepEqual(steps, []);
});

void test("a relative entry of PATH supplies nothing", async (context) => {
  const { host, at } = machine(context, ["project/bindlens"]);
  host.searchPath = path.relative(process.cwd(), at("project"));
  await assert.rejects(findServer("", host), /needs Python 3.11/);
});

void test("the carried wheel is installed once, by its path, with progress", async (context) => {
  const { host, at, steps, runsOf } = machine(context, ["first/python3"]);
  const server = await findServer("", host);
  assert.deepEqual(await findServer("", host), server);
  assert.ok(server.command.startsWith(at("storage")) && fs.existsSync(server.command));
  assert.deepEqual(server.args, ["-I", "-m", "bindlens", "serve"]);
  assert.deepEqual(runsOf("pip").map((words) => words.at(-1)), [at("bundle/bindlens-1-py3-none-any.whl")]);
  assert.equal(steps.length, 3);
});

void test("an old Python is passed over", async (context) => {
  const { host, at, runsOf } = machine(context, ["first/python3", "second/python3"], /first.*version_info/);
  await findServer("", host);
  assert.equal(runsOf("venv")[0]?.[0], at("second/python3"));
});

void test("Windows has .exe, the py launcher and Scripts", async (context) => {
  const { host, at, runsOf } = machine(context, ["first/python.exe", "second/py.exe"], undefined, "win32");
  assert.match((await findServer("", host)).command, /Scripts.python\.exe$/);
  assert.equal(runsOf("venv")[0]?.[0], at("second/py.exe"));
});

void test("a new wheel replaces the old environment", async (context) => {
  const { host, at, create } = machine(context, ["first/python3"]);
  const old = await findServer("", host);
  create(at("bundle/bindlens-1-py3-none-any.whl"), "newer");
  assert.notEqual((await findServer("", host)).command, old.command);
  assert.equal(fs.readdirSync(host.storage).length, 1);
});

void test("an environment that has lost its Python is made again", async (context) => {
  const { host } = machine(context, ["first/python3"]);
  fs.rmSync((await findServer("", host)).command);
  assert.ok(fs.existsSync((await findServer("", host)).command));
});

for (const [fails, advice] of [
  [/-m venv/, /install python3-venv/],
  [/-m pip/, /Check your connection/],
] as const) {
  void test(`a failure of ${fails.source} says what to do and leaves nothing`, async (context) => {
    const { host } = machine(context, ["first/python3"], fails);
    await assert.rejects(findServer("", host), advice);
    assert.deepEqual(fs.readdirSync(host.storage), []);
  });
}
