// Bundles the extension into dist/. With --wheel, also builds the server that the VSIX carries.
import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { build } from "esbuild";

const common = { bundle: true, minify: true, outdir: "dist", logLevel: "warning" };
await build({ ...common, entryPoints: ["src/extension.ts"], platform: "node", external: ["vscode"] });
await build({ ...common, entryPoints: ["src/webview/map.ts", "src/webview/map.css"] });
copyFileSync("../LICENSE", "dist/LICENSE");

if (process.argv.includes("--wheel")) {
  const folder = resolve("dist/server");
  rmSync(folder, { recursive: true, force: true });
  execFileSync("python", ["grammar/build_wheel.py", folder], { cwd: "..", stdio: "inherit" });
}
