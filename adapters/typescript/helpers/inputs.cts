// Records which of the repo's files a process reads, looks for or lists. Node loads modules through these functions too.
import type * as Path from "node:path";
import type { Observer } from "./observer.cts";

const fs: { promises: object } = require("node:fs");
const { resolve }: typeof Path = require("node:path");
const observer: Observer = require("./observer.cts");

const ACCESSES = {
  read: ["readFile", "open", "createReadStream"],
  probe: ["stat", "lstat", "access", "exists"],
  list: ["readdir", "opendir"],
};
const byTests = Boolean(process.env.FORGE_TESTS);

function record(access: string, [target, flags]: unknown[]) {
  const name: unknown = Reflect.get(Object(target), "href") ?? target;
  const isWrite = typeof flags === "string" && /^[aw]x?\+?$/.test(flags);
  const path = typeof name === "string" && !isWrite && observer.own(name.startsWith("file:") ? name : resolve(name));
  if (!path) return;
  const by = access === "probe" ? undefined : observer.caller();
  // Tools list every folder in search of files.
  if (access !== "list" || by) observer.note({ [access]: { path, by, byTests } });
}

for (const [access, names] of Object.entries(ACCESSES)) {
  for (const holder of [fs, fs.promises]) {
    for (const name of names.flatMap((plain) => [plain, `${plain}Sync`]).filter((one) => one in holder)) {
      const apply = (original: () => unknown, self: unknown, given: unknown[]) => {
        try {
          record(access, given);
        } catch {
          // The program must not notice.
        }
        return Reflect.apply(original, self, given);
      };
      Reflect.set(holder, name, new Proxy(Reflect.get(holder, name), { apply }));
    }
  }
}
