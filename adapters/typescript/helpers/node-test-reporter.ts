// A reporter for `node --test` that gives one line a test.
import { basename } from "node:path";
import { format, inspect } from "node:util";
import type { TestEvent } from "node:test/reporters";

function describe({ message, cause }: Error) {
  if (!(cause instanceof Object)) return { message: format("%s", cause ?? message) };
  const error = cause as Error & { expected?: unknown; actual?: unknown };
  const values = "expected" in error ? { expected: inspect(error.expected), actual: inspect(error.actual) } : {};
  const because = error.cause instanceof Error ? `\nCaused by: ${error.cause.message}` : "";
  return { message: `${error.message}${because}`, stack: String(error.stack), ...values };
}

export default async function* report(events: AsyncIterable<TestEvent>) {
  /** The names of the tests that have started, by depth. */
  const names: string[] = [];
  const errorOutput = new Map<string, string>();
  for await (const { type, data } of events) {
    if (type === "test:start") names.splice(data.nesting, Infinity, data.name);
    if (type === "test:stderr")
      errorOutput.set(data.file, ((errorOutput.get(data.file) ?? "") + data.message).slice(-8000));
    if (type !== "test:pass" && type !== "test:fail") continue;

    const { file = "" } = data;
    const error = type === "test:fail" && !data.todo ? data.details.error : undefined;
    const ownError = error && "failureType" in error && error.failureType === "subtestsFailed" ? undefined : error;
    // A file that runs no test, because it exits or fails to load, is reported as one test of its own name.
    const isFile = data.nesting === 0 && basename(data.name) === basename(file);
    if (isFile || data.details.type === "suite") {
      const printed = isFile && errorOutput.get(file);
      const failure = printed
        ? { message: printed.replace(/\n\s+at [^]*/, ""), stack: printed }
        : ownError && describe(ownError);
      yield `${JSON.stringify({ file, state: ownError ? "failed" : "passed", failures: ownError ? [failure] : [] })}\n`;
    } else {
      const state = ownError ? "failed" : data.skip || data.todo ? "skipped" : "passed";
      const name = [...names.slice(0, data.nesting), data.name].join(" > ");
      yield `${JSON.stringify({ file, name, state, failures: ownError ? [describe(ownError)] : [] })}\n`;
    }
  }
  yield '"end"\n';
}
