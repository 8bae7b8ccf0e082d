/** Decides what to run as the server. It knows nothing of VS Code, so it is tested alone. */

import { createHash } from "node:crypto";
import * as fs from "node:fs/promises";
import * as path from "node:path";

export interface Command {
  command: string;
  args: string[];
}

export interface Host {
  platform: NodeJS.Platform;
  /** The value of PATH. */
  searchPath: string;
  home: string;
  /** What a relative configured path starts from. */
  workspace: string | undefined;
  /** Holds the wheel that the extension carries. */
  bundle: string;
  /** Holds the private environment. */
  storage: string;
  /** Rejects if the program fails. */
  run(command: string, args: string[]): Promise<void>;
  withProgress(task: (report: (step: string) => void) => Promise<void>): Promise<void>;
}

/** The message says what to do. */
export class LaunchError extends Error {}

const PYTHONS = ["py", "python3", "python", "python3.14", "python3.13", "python3.12", "python3.11"];
const IS_RECENT = "import sys; sys.exit(sys.version_info < (3, 11))";
const OR_BY_HAND = 'Or install bindlens yourself, and set "bindlens.path".';

/** The configured path, else `bindlens` on PATH, else a private environment. */
export async function findServer(configured: string, host: Host): Promise<Command> {
  const command = configured ? await findConfigured(configured, host) : (await onPath("bindlens", host))[0];
  if (command) {
    return { command, args: ["serve"] };
  }
  // -I keeps the working folder, which is the user's project, out of Python's search path.
  return { command: await privatePython(host), args: ["-I", "-m", "bindlens", "serve"] };
}

async function findConfigured(configured: string, host: Host): Promise<string> {
  const base = host.workspace ?? host.home;
  const written = configured.replace(/^~(?=[\\/])/, () => host.home).replace("${workspaceFolder}", () => base);
  const [found] = /[\\/]/.test(written)
    ? await executables([path.resolve(base, written)], host)
    : await onPath(written, host);
  if (!found) {
    throw new LaunchError(`"bindlens.path" is "${configured}", which is not a program. Correct it, or clear it.`);
  }
  return found;
}

/** Relative entries of PATH are skipped: they would let a project supply the program. */
function onPath(name: string, host: Host): Promise<string[]> {
  const folders = host.searchPath
    .split(host.platform === "win32" ? ";" : ":")
    .map((folder) => folder.replaceAll('"', ""))
    .filter((folder) => path.isAbsolute(folder));
  return executables(folders.map((folder) => path.join(folder, name)), host);
}

async function executables(files: string[], host: Host): Promise<string[]> {
  const found = [];
  for (const file of files) {
    const program = host.platform === "win32" && !/\.exe$/i.test(file) ? `${file}.exe` : file;
    // Not `stat`, which fails on the Microsoft Store's aliases for Python.
    const entry = await fs.lstat(program).catch(() => undefined);
    if (entry && !entry.isDirectory() && (await succeeds(fs.access(program, fs.constants.X_OK)))) {
      found.push(program);
    }
  }
  return found;
}

async function privatePython(host: Host): Promise<string> {
  const wheel = await bundledWheel(host);
  const digest = createHash("sha256").update(await fs.readFile(wheel)).digest("hex");
  const environment = path.join(host.storage, `server-${digest.slice(0, 12)}`);
  if (!(await works(environment, host))) {
    await host.withProgress((report) => install(wheel, environment, host, report));
    await removeOthers(environment, host);
  }
  return pythonOf(environment, host);
}

async function bundledWheel(host: Host): Promise<string> {
  const wheel = (await fs.readdir(host.bundle).catch(() => [])).find((name) => name.endsWith(".whl"));
  if (!wheel) {
    throw new LaunchError(`This build of the extension carries no server. Package it with "npm run package". ${OR_BY_HAND}`);
  }
  return path.join(host.bundle, wheel);
}

/** An environment stops working when the Python that made it is removed. */
function works(environment: string, host: Host): Promise<boolean> {
  return succeeds(host.run(pythonOf(environment, host), ["-I", "-c", "import bindlens"]));
}

/** Made aside and then renamed, so that no window ever starts a half-made one. */
async function install(wheel: string, environment: string, host: Host, report: (step: string) => void) {
  report("looking for Python");
  const python = await findPython(host);
  await fs.mkdir(host.storage, { recursive: true });
  const draft = await fs.mkdtemp(path.join(host.storage, "draft-"));
  try {
    report("creating a private environment");
    await host.run(python, ["-I", "-m", "venv", draft]).catch(
      explain(`${python} could not create a virtual environment. On Debian and Ubuntu, install python3-venv.`),
    );
    report("installing the server");
    await host.run(pythonOf(draft, host), ["-I", "-m", "pip", "install", "--no-input", wheel]).catch(
      explain("pip could not install the server's libraries. Check your connection and pip's proxy settings."),
    );
    if (!(await works(environment, host))) {
      await fs.rm(environment, { recursive: true, force: true });
      await fs.rename(draft, environment);
    }
  } finally {
    await fs.rm(draft, { recursive: true, force: true });
  }
}

async function findPython(host: Host): Promise<string> {
  for (const name of PYTHONS) {
    for (const python of await onPath(name, host)) {
      if (await succeeds(host.run(python, ["-I", "-c", IS_RECENT]))) {
        return python;
      }
    }
  }
  throw new LaunchError(`bindlens needs Python 3.11 or later on PATH. Install it, and restart VS Code. ${OR_BY_HAND}`);
}

async function removeOthers(environment: string, host: Host) {
  for (const name of await fs.readdir(host.storage)) {
    if (name.startsWith("server-") && name !== path.basename(environment)) {
      // Windows refuses while another window runs it; the next update tries again.
      await succeeds(fs.rm(path.join(host.storage, name), { recursive: true }));
    }
  }
}

function pythonOf(environment: string, host: Host): string {
  return path.join(environment, ...(host.platform === "win32" ? ["Scripts", "python.exe"] : ["bin", "python"]));
}

function succeeds(attempt: Promise<unknown>): Promise<boolean> {
  return attempt.then(() => true, () => false);
}

function explain(advice: string): (cause: unknown) => never {
  return (cause) => {
    throw new LaunchError(`${advice} ${OR_BY_HAND}`, { cause });
  };
}
