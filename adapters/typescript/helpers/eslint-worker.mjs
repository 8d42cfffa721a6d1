// Keeps the project's ESLint loaded. It runs in the folder where the project would run ESLint.
import { createRequire } from "node:module";
import { join } from "node:path";
import { serve } from "./rpc.mjs";

/** @import * as Package from "eslint" */

/** @type {typeof Package} */
const installed = createRequire(join(process.cwd(), "package.json"))("eslint");
/** @type {Package.ESLint} */
let eslint;

/** @param {string} file */
async function settingsFor(file) {
  if (await eslint.isPathIgnored(file)) return null;
  const { rules, linterOptions } = (await eslint.calculateConfigForFile(file)) ?? {};
  return JSON.stringify({ rules, linterOptions });
}

serve({
  /** @param {Package.ESLint.Options} options */
  async open(options) {
    // Before version 8.57 there is no loader, and only one kind of config.
    const ESLint = /** @type {typeof Package.ESLint} */ ((await installed.loadESLint?.()) ?? installed.ESLint);
    eslint = new ESLint(options);
  },
  /** @param {{ files: string[] }} query */
  async settings({ files }) {
    const each = await Promise.all(files.map(settingsFor));
    const distinct = [...new Set(each)];
    return { distinct: distinct.map((text) => JSON.parse(text ?? "null")), each: each.map((text) => distinct.indexOf(text)) };
  },
});
