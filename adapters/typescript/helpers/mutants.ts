// Loaded by a test file in a copy of the repo. It repeats each test with each mutant that the test reaches switched on,
// which costs far less than a new worker for each. It writes what happens to a log, a line at a time.
import { appendFileSync, readFileSync } from "node:fs";
import { afterAll, beforeAll, beforeEach, describe } from "vitest";
import type { RunnerTask, RunnerTestCase } from "vitest";

const { now } = Date;
/** How often each mutant's place has been passed in this round, or since the last test. */
let reached = new Map<number, number>();
let active: number | undefined;
let mostPasses = 0;

Reflect.set(globalThis, "__forgeMutant", (id: number) => {
  const passes = (reached.get(id) ?? 0) + 1;
  reached.set(id, passes);
  if (id === active && passes > mostPasses) throw new Error("This mutant loops for ever.");
  return id === active;
});

export function watch(log: string, file: number) {
  const note = (word: string, ids: Iterable<number>, more = "") =>
    appendFileSync(log, [...ids].map((id) => `${word} ${id} ${more || file}\n`).join(""));
  const isDead = (id: number) => `\n${readFileSync(log, "utf8")}`.includes(`\nkilled ${id} `);
  const trials = new Map<RunnerTestCase, Generator<number | undefined, void, boolean>>();
  /** The tests that have yet to pass, and to go through their rounds. */
  let unfinished: Set<RunnerTask> | undefined;

  /** Yields the mutant for each further round, and is told whether that round failed. */
  function* rounds(millis: number): Generator<number | undefined, void, boolean> {
    const open = new Map([...reached].filter(([id]) => !isDead(id)));
    note("reached", open.keys());
    for (const [id, passes] of open) {
      if (isDead(id)) continue;
      mostPasses = passes * 100 + 1000;
      note("try", [id], String(millis * 20 + 3000));
      const [failed, wasReached] = [yield id, reached.has(id)];
      note("end", [id]);
      // A test that cannot be repeated fails without a mutant too.
      if (failed && (yield undefined)) return;
      if (failed || wasReached) note(failed ? "killed" : "survived", [id]);
    }
  }

  const prepare = (...given: RunnerTask[]) => {
    // The suite comes first before Vitest 4.1, and second since.
    unfinished = new Set(given.filter((one) => one.type === "suite").flatMap(testsIn));
    for (const test of unfinished) Object.assign(test, { repeats: new Repeats(), retry: 0 });
  };
  // Vitest reads a hook's source for the fixtures that it wants, and a bound function shows none.
  beforeAll(prepare.bind(undefined) as () => void);
  beforeEach(({ task, onTestFinished }) => {
    if (task.concurrent || task.fails) return;
    if (!trials.has(task)) note("outside", reached.keys());
    reached = new Map();
    const started = now();
    onTestFinished(() => {
      const failed = task.result?.state === "fail";
      if (!trials.has(task) && failed) return;
      const trial = trials.get(task) ?? rounds(now() - started);
      const next = trials.set(task, trial) && trial.next(failed);
      [active, reached] = [next.value ?? undefined, new Map()];
      Reflect.set(Object(task.repeats), "left", next.done ? -1 : Infinity);
      if (next.done) unfinished?.delete(task);
      Object.assign(task.result ?? {}, { state: "pass", errors: undefined });
    });
  });
  afterAll(() => {
    note("outside", reached.keys());
    if (unfinished?.size === 0) note("done", [file]);
  });
}

/** Any file of this worker may depend on what ran while they were loaded. */
let reachedOnImport: number[] | undefined;

/** Runs a test file beside others in one worker, with no mutant on, and notes what it reaches if it passes there. */
export function probe(log: string, file: number, load: () => Promise<unknown>) {
  describe(`file ${file}`, async () => {
    let isLoaded = false;
    beforeAll(() => {
      reachedOnImport ??= [...reached.keys()];
      reached = new Map();
    });
    const report = (...given: RunnerTask[]) => {
      const tests = given.filter((one) => one.type === "suite").flatMap(testsIn);
      if (!isLoaded || tests.length === 0 || tests.some((test) => test.result?.state !== "pass")) return;
      const lines = [...(reachedOnImport ?? []), ...reached.keys()].map((id) => `reached ${id} ${file}\n`);
      appendFileSync(log, `${lines.join("")}done ${file} ${file}\n`);
    };
    afterAll(report.bind(undefined) as () => void);
    isLoaded = await load().then(
      () => true,
      () => false,
    );
  });
}

/** Vitest reads `repeats` once, but compares with it before each round. */
class Repeats {
  left = 0;
  valueOf() {
    return this.left;
  }
}

function testsIn(task: RunnerTask): RunnerTask[] {
  if (task.mode === "skip" || task.mode === "todo") return [];
  return task.type === "suite" ? task.tasks.flatMap(testsIn) : [task];
}
