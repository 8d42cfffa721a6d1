// What the scripts that are preloaded into a check's processes share: the log that forge reads, and who is calling.
// They are CommonJS, since a preloaded module would change how Node starts the program.
import type * as Fs from "node:fs";
import type * as Util from "node:util";

const { openSync, writeSync, closeSync }: typeof Fs = require("node:fs");
const { getCallSites }: typeof Util = require("node:util");
const { stringify } = JSON;
const { FORGE_ROOT: root, FORGE_OBSERVED: log } = process.env;
const written = new Set<string>();

const observer = {
  /** The path of a file or its URL from the repo's root, unless it is outside or in an installed package. */
  own(file: string): string | undefined {
    const path = file.startsWith("file://") ? decodeURIComponent(file.slice("file://".length)) : file;
    const rest = path.startsWith(`${root}/`) ? path.slice(`${root}/`.length) : "";
    return rest && !rest.includes("node_modules") ? rest : undefined;
  },

  /** The nearest of the repo's files on the stack. */
  caller(): string | undefined {
    return getCallSites(40)
      .map((site) => observer.own(site.scriptName))
      .find(Boolean);
  },

  note(fact: object): void {
    const line = `${stringify(fact)}\n`;
    if (written.has(line) || !log) return;
    written.add(line);
    const descriptor = openSync(log, "a");
    writeSync(descriptor, line);
    closeSync(descriptor);
  },
};

export type Observer = typeof observer;
module.exports = observer;
