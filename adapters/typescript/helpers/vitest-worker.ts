// Keeps the project's vitest loaded. Its arguments are those of vitest's own command line.
import { subscribe } from "node:diagnostics_channel";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { serve } from "./rpc.ts";
import { casesOf, unhandled } from "./vitest-reporter.ts";
import { Watchdog } from "./vitest-watchdog.ts";
import type { ChildProcess } from "node:child_process";
import type * as Package from "vitest/node";
import type { RunnerTestFile } from "vitest";

Object.assign(process.env, { TEST: "true", VITEST: "true", NODE_ENV: process.env.NODE_ENV ?? "test" });

const children = new Set<ChildProcess>();
subscribe("child_process", (message) => {
  const { process: child } = message as { process: ChildProcess };
  children.add(child.once("exit", () => children.delete(child)));
});

const watchdog = new Watchdog();
let onFileEnd: (file: RunnerTestFile) => void = () => undefined;
let specifications: Package.TestSpecification[] = [];
/** The run before, which may still be winding down. */
let previous: Promise<unknown> = Promise.resolve();

async function load() {
  const entry = join(
    createRequire(join(process.cwd(), "package.json")).resolve("vitest/package.json"),
    "../dist/node.js",
  );
  const { createVitest, parseCLI, BaseSequencer }: typeof Package = await import(pathToFileURL(entry).href);
  const { filter, options } = parseCLI(["vitest", ...process.argv.slice(2)]);
  const reporter = { onTestModuleEnd: (module: object) => onFileEnd(Reflect.get(module, "task")) };
  const { exclude, ...rest } = options;
  const vitest = await createVitest("test", {
    ...rest,
    cliExclude: exclude,
    run: true,
    watch: false,
    reporters: [reporter, watchdog],
  });
  const { config } = vitest;
  const all = [config, ...vitest.projects.map((project) => project.config)];
  const { coverage } = config;
  const limited = (own: object) =>
    /"max(Workers|Forks|Threads)":\d|"single(Fork|Thread)":true/.test(JSON.stringify(own));
  const about = {
    configFiles: vitest.projects
      .flatMap(({ vite }) => vite.config.configFileDependencies)
      .concat(vitest.vite.config.configFileDependencies),
    isReusable:
      config.sequence.sequencer === BaseSequencer &&
      all.every((own) => !own.globalSetup?.length && !own.browser?.enabled),
    judgesMore:
      (coverage.enabled && Boolean(Reflect.get(coverage, "thresholds"))) || all.some((own) => own.typecheck?.enabled),
    isIsolated: all.every(
      (own) => own.isolate !== false && !/"isolate":false/.test(JSON.stringify(Reflect.get(own, "poolOptions") ?? {})),
    ),
    leavesACoreIdle: !all.some(
      (own) =>
        limited([{ maxWorkers: own.maxWorkers }, Reflect.get(own, "poolOptions")]) ||
        Reflect.get(own, "fileParallelism") === false,
    ),
  };
  for (const own of all) own.coverage.enabled = false;
  if (about.leavesACoreIdle) config.maxWorkers = availableParallelism();
  config.sequence.sequencer = class extends BaseSequencer {
    async sort(files: Package.TestSpecification[]) {
      const group = (file: Package.TestSpecification) => file.project.config.sequence.groupOrder ?? 0;
      return files.toSorted((a, b) => group(a) - group(b));
    }
  };
  await (vitest.standalone ?? vitest.init).call(vitest);
  return { vitest, filter, about };
}
const loading = load();
loading.catch(() => undefined);

function stop(vitest: Package.Vitest) {
  // As with Ctrl-C, the second time does not wait for running tests, which may never end. Before vitest 4 it does.
  const cancelled = [1, 2].map(() => vitest.cancelCurrentRun("test-failure").catch(() => undefined));
  const resorts = [
    setTimeout(() => children.forEach((child) => child.connected && child.kill("SIGKILL")), 1500),
    setTimeout(() => process.kill(0, "SIGKILL"), 3000),
  ];
  previous = Promise.all([previous, ...cancelled]).finally(() => resorts.forEach(clearTimeout));
}

serve({
  async refresh({ changed, relist }: { changed: string[]; relist: boolean }) {
    const { vitest, filter, about } = await loading;
    await previous;
    for (const file of changed) vitest.invalidateFile(file);
    if (relist || specifications.length === 0) {
      for (const project of vitest.projects) Object.assign(project, { testFilesList: null, typecheckFilesList: null });
      vitest.clearSpecificationsCache();
      specifications = await vitest.globTestSpecifications(filter);
    }
    return { ...about, files: specifications.map((specification) => specification.moduleId) };
  },

  async run({ files, bail }: { files: string[]; bail: boolean }, signal: AbortSignal) {
    const { vitest } = await loading;
    await previous;
    const chosen = files.flatMap((file) =>
      specifications.filter(({ moduleId, pool }) => moduleId === file && pool !== "typescript"),
    );
    if (signal.aborted || chosen.length === 0) return { cases: [], complete: !signal.aborted };
    const cases: object[] = [];
    let left = chosen.length;
    return new Promise((resolve, reject) => {
      const abandon = () => {
        onFileEnd = () => undefined;
        endWatch();
        resolve({ cases, complete: false });
        stop(vitest);
      };
      const endWatch = watchdog.watch(
        children,
        vitest.projects.map((project) => project.config),
        (failures) => {
          cases.push(...failures);
          abandon();
        },
      );
      signal.addEventListener("abort", abandon);
      onFileEnd = (file) => {
        left -= 1;
        cases.push(...casesOf(file));
        if (bail && file.result?.state === "fail") abandon();
      };
      previous = vitest
        .runTestSpecifications(chosen)
        .then(({ unhandledErrors }) => {
          signal.removeEventListener("abort", abandon);
          const counted = vitest.config.dangerouslyIgnoreUnhandledErrors ? [] : unhandledErrors;
          resolve({ cases: [...cases, ...counted.map(unhandled)], complete: left === 0 });
        }, reject)
        .finally(endWatch);
    });
  },
});
