// Keeps the project's ESLint loaded. It runs in the folder where the project would run ESLint.
// Usage: node eslint-worker.ts OPTIONS_AS_JSON
import { createRequire } from "node:module";
import { join } from "node:path";
import { serve } from "./rpc.ts";
import type * as Package from "eslint";

const installed: typeof Package = createRequire(join(process.cwd(), "package.json"))("eslint");
// Before version 8.57 there is no loader, and only one kind of config.
const ESLint = ((await installed.loadESLint?.()) ?? installed.ESLint) as typeof Package.ESLint;
const options = JSON.parse(String(process.argv[2]));
const eslint = new ESLint(options);
let rulesToFix: string[] = [];
const fixer = new ESLint({ ...options, fix: ({ ruleId }) => rulesToFix.includes(String(ruleId)) });

/** The parts of a file's config that matter here. An `.eslintrc` has `parserOptions` at the top. */
interface Config {
  rules?: object;
  languageOptions?: { parserOptions?: Record<string, unknown> };
  parserOptions?: Record<string, unknown>;
}

async function settingsFor(file: string) {
  const config: Config | undefined = (await eslint.isPathIgnored(file))
    ? undefined
    : await eslint.calculateConfigForFile(file);
  const { project, projectService, programs } = config?.languageOptions?.parserOptions ?? config?.parserOptions ?? {};
  return JSON.stringify(
    config ? { rules: config.rules, usesTypes: Boolean(project || projectService || programs) } : null,
  );
}

serve({
  async settings({ files }: { files: string[] }) {
    const each = await Promise.all(files.map(settingsFor));
    const distinct = [...new Set(each)];
    return { distinct: distinct.map((text) => JSON.parse(text)), each: each.map((text) => distinct.indexOf(text)) };
  },

  async fix({ file, text, rules }: { file: string; text: string; rules: string[] }) {
    rulesToFix = rules;
    const [result] = await fixer.lintText(text, { filePath: file });
    return result?.output;
  },

  async lint({ files, text }: { files: string[]; text: string | null }, signal: AbortSignal) {
    const results = [];
    for (const filePath of files) {
      if (signal.aborted) break;
      results.push(...(await (text === null ? eslint.lintFiles(filePath) : eslint.lintText(text, { filePath }))));
    }
    return results.map(({ filePath, messages }) => ({ filePath, messages }));
  },
});
