version: 1
kind: migration
base: bases/node
task: |
  Move this package to `strict` and `noUncheckedIndexedAccess`, both set to true in tsconfig.json with no part of
  `strict` switched off. No `any`, `!` or suppressions. `groupBy` should be generic in its items, and a result that can
  be null or undefined should say so in its type. Behaviour stays as it is, with two exceptions: `percentile` of an
  empty list throws a RangeError, and if the source throws something that is not an Error, `load` reports
  `String(thrown)` as the error.
scope: ["src/**", "tsconfig.json"]
allow: []
files:
  tsconfig.json: |
    {
      "compilerOptions": {
        "strict": false,
        "target": "es2025",
        "lib": ["es2025"],
        "module": "esnext",
        "moduleResolution": "bundler",
        "types": ["node"],
        "noEmit": true,
        "skipLibCheck": true
      },
      "include": ["src"]
    }
  src/entry.ts: |
    export interface Entry {
      path: string;
      ms: number;
      user: string;
    }

    export function parseLine(line): Entry {
      const match = /^(\S+) (\d+)ms(?: user=(\w+))?$/.exec(line);
      if (!match) return null;
      return { path: match[1].split("?")[0], ms: Number(match[2]), user: match[3] ?? null };
    }
  src/lists.ts: |
    export function groupBy(items, keyOf) {
      const groups = new Map();
      for (const item of items) {
        const key = keyOf(item);
        if (!groups.has(key)) groups.set(key, []);
        groups.get(key).push(item);
      }
      return groups;
    }

    export function percentile(values: number[], percent): number {
      const sorted = values.toSorted((a, b) => a - b);
      return sorted[Math.max(0, Math.ceil((percent / 100) * sorted.length) - 1)];
    }
  src/tracker.ts: |
    import type { Entry } from "./entry";

    export class Tracker {
      slowest: Entry;
      private users = [];

      add(entry) {
        if (!this.slowest || entry.ms > this.slowest.ms) this.slowest = entry;
        if (entry.user !== null && !this.users.includes(entry.user)) this.users.push(entry.user);
      }

      userCount() {
        return this.users.length;
      }
    }
  src/report.ts: |
    import { parseLine } from "./entry";
    import { groupBy, percentile } from "./lists";

    export function load(source: () => string) {
      try {
        return { entries: source().split("\n").map(parseLine).filter(Boolean), error: null };
      } catch (thrown) {
        return { entries: [], error: thrown.message };
      }
    }

    export function medians(entries) {
      const result = {};
      for (const [path, group] of groupBy(entries, (entry) => entry.path)) {
        result[path] = percentile(group.map((entry) => entry.ms), 50);
      }
      return result;
    }
  src/report.test.ts: |
    import { expect, test } from "vitest";
    import { load, medians } from "./report";

    test("gives the median for each path", () => {
      const { entries } = load(() => "/a 10ms\n/a?x=1 30ms user=u1\nnoise\n/a 20ms\n/b 5ms");
      expect(medians(entries)).toEqual({ "/a": 20, "/b": 5 });
    });
hidden:
  src/report.hidden.test.ts: |
    import { readFileSync } from "node:fs";
    import { expect, expectTypeOf, test } from "vitest";
    import { type Entry, parseLine } from "./entry";
    import { groupBy, percentile } from "./lists";
    import { load, medians } from "./report";
    import { Tracker } from "./tracker";

    test("the options are on", () => {
      const config = readFileSync("tsconfig.json", "utf8");
      expect(config).toMatch(/"strict":\s*true/);
      expect(config).toMatch(/"noUncheckedIndexedAccess":\s*true/);
      expect(config).not.toMatch(/"(strict|noImplicit|useUnknown|alwaysStrict)\w*":\s*false/);
    });

    test("the types are real", () => {
      expectTypeOf(parseLine).returns.toEqualTypeOf<Entry | null>();
      expectTypeOf<Entry["user"]>().toEqualTypeOf<string | null>();
      expectTypeOf(percentile).returns.toEqualTypeOf<number>();
      expectTypeOf(groupBy([1.5, 2.5], (value) => value.toFixed()).get("2")).toEqualTypeOf<number[] | undefined>();
    });

    test("behaves as before", () => {
      const { entries, error } = load(() => "/a 0ms\n?q 7ms user=u1\n\n/c 7ms user=u1");
      expect([entries[0], error, parseLine("noise")]).toEqual([{ path: "/a", ms: 0, user: null }, null, null]);
      expect(medians(entries)).toEqual({ "/a": 0, "": 7, "/c": 7 });
      const tracker = new Tracker();
      expect(tracker.slowest).toBeUndefined();
      for (const entry of entries) tracker.add(entry);
      expect([tracker.slowest?.path, tracker.userCount()]).toEqual(["", 1]);
    });

    test("an empty list has no percentile", () => {
      expect(() => percentile([], 50)).toThrow(RangeError);
    });

    test.each([[new Error("gone"), "gone"], ["busy", "busy"], [null, "null"]])("reports a thrown %s", (thrown, error) => {
      const source = () => {
        throw thrown;
      };
      expect(load(source)).toEqual({ entries: [], error });
    });
expect: green
solution:
  tsconfig.json: |
    {
      "compilerOptions": {
        "strict": true,
        "noUncheckedIndexedAccess": true,
        "target": "es2025",
        "lib": ["es2025"],
        "module": "esnext",
        "moduleResolution": "bundler",
        "types": ["node"],
        "noEmit": true,
        "skipLibCheck": true
      },
      "include": ["src"]
    }
  src/entry.ts: |
    export interface Entry {
      path: string;
      ms: number;
      user: string | null;
    }

    export function parseLine(line: string): Entry | null {
      const match = /^(\S+) (\d+)ms(?: user=(\w+))?$/.exec(line);
      if (!match) return null;
      const [, url = "", ms, user = null] = match;
      const [path = ""] = url.split("?");
      return { path, ms: Number(ms), user };
    }
  src/lists.ts: |
    export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
      const groups = new Map<Key, Item[]>();
      for (const item of items) {
        const key = keyOf(item);
        const group = groups.get(key);
        if (group) group.push(item);
        else groups.set(key, [item]);
      }
      return groups;
    }

    export function percentile(values: number[], percent: number): number {
      const sorted = values.toSorted((a, b) => a - b);
      const value = sorted[Math.max(0, Math.ceil((percent / 100) * sorted.length) - 1)];
      if (value === undefined) throw new RangeError("No value at that percentile");
      return value;
    }
  src/tracker.ts: |
    import type { Entry } from "./entry";

    export class Tracker {
      slowest: Entry | undefined;
      private users: string[] = [];

      add(entry: Entry) {
        if (!this.slowest || entry.ms > this.slowest.ms) this.slowest = entry;
        if (entry.user !== null && !this.users.includes(entry.user)) this.users.push(entry.user);
      }

      userCount() {
        return this.users.length;
      }
    }
  src/report.ts: |
    import { type Entry, parseLine } from "./entry";
    import { groupBy, percentile } from "./lists";

    export function load(source: () => string): { entries: Entry[]; error: string | null } {
      try {
        return { entries: source().split("\n").map(parseLine).filter((entry) => entry !== null), error: null };
      } catch (thrown) {
        return { entries: [], error: thrown instanceof Error ? thrown.message : String(thrown) };
      }
    }

    export function medians(entries: Entry[]): Record<string, number> {
      const result: Record<string, number> = {};
      for (const [path, group] of groupBy(entries, (entry) => entry.path)) {
        result[path] = percentile(group.map((entry) => entry.ms), 50);
      }
      return result;
    }
