// Notices a test that loops, which vitest's timers cannot, since they share its thread.
// It counts processor time, so that a busy machine or a slow child process is not taken for a loop.
import { readFileSync } from "node:fs";
import type { ChildProcess } from "node:child_process";
import type { RunnerTask, RunnerTestFile } from "vitest";

/** Vitest sets no limit for loading a file. */
const SECONDS_TO_LOAD = 60;
const FEWEST_SECONDS = 15;
/** A hook's own limit cannot be asked for, and the proof repeats tests under limits of its own. */
const HAS_OTHER_LIMITS = /\b(before|after|around)(All|Each)\b[^]*\},\s*[\w*. ]+,?\s*\)|\b__forge\(/;

function secondsUsedBy(pid: number | undefined) {
  try {
    const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8")
      .replace(/^.*\) /s, "")
      .split(" ")
      .slice(11);
    return (Number(user) + Number(system)) / 100;
  } catch {
    return 0;
  }
}

const longestLimitIn = (task: RunnerTask): number =>
  task.type === "suite"
    ? task.tasks.reduce((longest, inner) => Math.max(longest, longestLimitIn(inner)), 0)
    : Number(Reflect.get(task, "timeout") || Infinity);

export class Watchdog {
  #open = new Map<string, RunnerTestFile>();
  /** What each process had used at the latest sign of life. */
  #used = new Map<number | undefined, number>();

  onTaskUpdate = () => this.#used.clear();
  onTestModuleQueued = (module: object) => {
    const file = Reflect.get(module, "task") as RunnerTestFile;
    this.#open.set(file.id, file);
    this.#used.clear();
  };
  onTestModuleCollected = this.onTestModuleQueued;
  onTestModuleEnd = (module: object) => void this.#open.delete(Reflect.get(module, "task").id);

  /** The function that it returns ends the watch. */
  watch(
    children: Set<ChildProcess>,
    configs: { hookTimeout: number; setupFiles: string[] }[],
    onLoop: (failures: object[]) => void,
  ): () => void {
    this.#open.clear();
    this.#used.clear();
    const timer = setInterval(() => {
      const pids = [process.pid, ...[...children].filter((child) => child.connected).map((child) => child.pid)];
      const spent = Math.max(...pids.map((pid) => this.#spentBy(pid)));
      const files = [...this.#open.values()];
      const millis = files.map((file) => longestLimitIn(file) || SECONDS_TO_LOAD * 1000);
      const limit = Math.max(
        FEWEST_SECONDS,
        ...[...millis, ...configs.map((own) => own.hookTimeout || Infinity)].map((one) => (1.5 * one) / 1000),
      );
      const texts = () =>
        [...files.map((file) => file.filepath), ...configs.flatMap((own) => own.setupFiles)].map((file) =>
          readFileSync(file, "utf8"),
        );
      if (spent < limit || files.length === 0 || texts().some((text) => HAS_OTHER_LIMITS.test(text))) return;
      const where = files.length > 1 ? "This file, or one that ran beside it," : "This file";
      const message = `${where} never ends: it computed for ${Math.round(limit)} s, past its time limits, and no test ended. Look for an endless loop in it or in the code that it calls.`;
      onLoop(files.map((file) => ({ file: file.filepath, state: "failed", failures: [{ message }] })));
    }, 1000);
    return () => clearInterval(timer);
  }

  #spentBy(pid: number | undefined) {
    const now = secondsUsedBy(pid);
    this.#used.set(pid, this.#used.get(pid) ?? now);
    return now - Number(this.#used.get(pid));
  }
}
