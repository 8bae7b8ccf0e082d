// Usage: node tint.cjs PACKAGE_FOLDER. Each line of input is a module as a JSON string, and is
// answered by a line with Tint's errors, also as a JSON string.
const { createInterface } = require("node:readline");
const { pathToFileURL } = require("node:url");

async function serve() {
  const { create } = await import(pathToFileURL(`${process.argv[2]}/index.js`));
  // Dawn's objects must stay reachable, or they are freed while in use.
  globalThis.gpu = create(["backend=null"]);
  globalThis.adapter = await gpu.requestAdapter();
  const device = await adapter.requestDevice({ requiredFeatures: ["shader-f16", "dual-source-blending"] });
  for await (const line of createInterface({ input: process.stdin })) {
    device.pushErrorScope("validation");
    const { messages } = await device.createShaderModule({ code: JSON.parse(line) }).getCompilationInfo();
    await device.popErrorScope();
    const errors = messages.filter((one) => one.type === "error").map((one) => one.message);
    console.log(JSON.stringify(errors.join("\n")));
  }
}

serve().then(() => process.exit(0));
