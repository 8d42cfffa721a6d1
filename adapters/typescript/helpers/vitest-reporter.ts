// A vitest reporter that writes one line a test to the file named by FORGE_REPORT. Vitest's own JSON
// report lacks expected and actual values, and errors that were thrown outside any test.
import { appendFileSync } from "node:fs";
import type { RunnerTask, RunnerTestFile } from "vitest";

interface Thrown {
  message?: string;
  stack?: string;
  expected?: unknown;
  actual?: unknown;
  diff?: string;
  cause?: unknown;
}

function describe({ message, stack, expected, actual, diff, cause }: Thrown) {
  const because = cause instanceof Object && "message" in cause ? `\nCaused by: ${String(cause.message)}` : "";
  const values = diff ? { expected: String(expected), actual: String(actual), diff } : {};
  return { message: `${message}${because}`, stack: String(stack), ...values };
}

function casesIn(task: RunnerTask, file: string, names: string[]): object[] {
  const failures = (task.result?.errors ?? []).map(describe);
  if (task.type === "suite") {
    const inner = task.tasks.flatMap((child) => casesIn(child, file, [...names, child.name]));
    return failures.length > 0 ? [{ file, state: "failed", failures }, ...inner] : inner;
  }
  const state = { pass: "passed", fail: "failed" }[String(task.result?.state)] ?? "skipped";
  const isSound = state === "passed" && !task.result?.retryCount;
  return [{ file, name: names.join(" > "), state, failures: isSound ? [] : failures }];
}

export function casesOf(file: RunnerTestFile) {
  return casesIn(file, file.filepath, []);
}

export function unhandled(thrown: unknown) {
  const error = thrown as Thrown & { VITEST_TEST_PATH?: string };
  return { file: error.VITEST_TEST_PATH, state: "failed", failures: [describe(error)] };
}

export default class Reporter {
  #report = String(process.env.FORGE_REPORT);
  #ended = false;
  #config: { dangerouslyIgnoreUnhandledErrors?: boolean } = {};

  onInit({ config }: { config: object }) {
    this.#config = config;
  }

  write(lines: unknown[]) {
    appendFileSync(this.#report, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  }

  /** The end of a run since vitest 3. */
  onTestRunEnd(modules: { task: RunnerTestFile }[], errors: Thrown[]) {
    this.onFinished(
      modules.map((module) => module.task),
      errors,
    );
  }

  /** The end of a run until vitest 3. */
  onFinished(files: RunnerTestFile[] = [], errors: Thrown[] = []) {
    if (this.#ended) return;
    this.#ended = true;
    const counted = this.#config.dangerouslyIgnoreUnhandledErrors ? [] : errors;
    this.write([...files.flatMap(casesOf), ...counted.map(unhandled), "end"]);
  }
}
