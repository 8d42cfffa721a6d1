// A vitest reporter that writes one line a test to the file named by FORGE_REPORT. Vitest's own JSON
// report lacks expected and actual values, and errors that were thrown outside any test.
import { appendFileSync } from "node:fs";

/** @import { RunnerTask, RunnerTestFile } from "vitest" */
/** @typedef {{ message?: string, stack?: string, expected?: unknown, actual?: unknown, diff?: unknown, cause?: unknown }} Thrown */

/** @param {Thrown} error */
function describe({ message, stack, expected, actual, diff, cause }) {
  const because = cause instanceof Object && "message" in cause ? `\nCaused by: ${String(cause.message)}` : "";
  const values = diff ? { expected: String(expected), actual: String(actual), diff: String(diff) } : {};
  return { message: `${message}${because}`, stack: String(stack), ...values };
}

/**
 * @param {RunnerTask} task
 * @param {string} file
 * @param {string[]} names
 * @returns {object[]}
 */
function casesIn(task, file, names) {
  const failures = (task.result?.errors ?? []).map(describe);
  if (task.type === "suite") {
    const inner = task.tasks.flatMap((child) => casesIn(child, file, [...names, child.name]));
    return failures.length > 0 ? [{ file, state: "failed", failures }, ...inner] : inner;
  }
  const state = { pass: "passed", fail: "failed" }[String(task.result?.state)] ?? "skipped";
  return [{ file, name: names.join(" > "), state, failures }];
}

/** @param {RunnerTestFile} file */
export function casesOf(file) {
  return casesIn(file, file.filepath, []);
}

/** @param {unknown} thrown */
export function unhandled(thrown) {
  const error = /** @type {Thrown & { VITEST_TEST_PATH?: string }} */ (thrown);
  return { file: error.VITEST_TEST_PATH, state: "failed", failures: [describe(error)] };
}

export default class Reporter {
  #report = String(process.env.FORGE_REPORT);
  #ended = false;

  /** @param {unknown[]} lines */
  write(lines) {
    appendFileSync(this.#report, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  }

  /**
   * The end of a run since vitest 3.
   * @param {{ task: RunnerTestFile }[]} modules
   * @param {Thrown[]} errors
   */
  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map((module) => module.task), errors);
  }

  /**
   * The end of a run until vitest 3.
   * @param {RunnerTestFile[]} files
   * @param {Thrown[]} errors
   */
  onFinished(files = [], errors = []) {
    if (this.#ended) return;
    this.#ended = true;
    this.write([...files.flatMap(casesOf), ...errors.map(unhandled), "end"]);
  
  }
}
