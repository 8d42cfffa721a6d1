// Notices when code in a test's process replaces what assertions rest on, or turns a failure into a clean exit.
// It looks whenever a result leaves the process, and changes no result. What that means is decided in Rust.
import type * as Inspector from "node:inspector";
import type * as Vm from "node:vm";
import type * as Threads from "node:worker_threads";
import type { Observer } from "./observer.cts";

const observer: Observer = require("./observer.cts");
const vm: typeof Vm = require("node:vm");
const { isMainThread }: typeof Threads = require("node:worker_threads");
const { apply, get, getOwnPropertyDescriptor, ownKeys, set } = Reflect;

const BUILT_IN = "Object Array String Number Boolean Math JSON Reflect RegExp Date Map Set Promise Function".split(" ");
const MATCHERS = (
  "toBe toEqual toStrictEqual toMatchObject toBeCloseTo toContain toContainEqual toMatch toThrow toThrowError " +
  "toHaveLength toHaveProperty toBeTruthy toBeFalsy toBeNull toBeUndefined toBeDefined toBeInstanceOf toBeLessThan " +
  "toBeGreaterThan toHaveBeenCalled toHaveBeenCalledWith toHaveBeenCalledTimes assert equal eql"
).split(" ");
const EXTENSIONS = Symbol.for("$$jest-matchers-object");

/** A property, with the function that it had at first. */
interface Slot {
  name: string;
  owner: object;
  key: PropertyKey;
  original: unknown;
}

const valueAt = (owner: object, key: PropertyKey): unknown => {
  const found = getOwnPropertyDescriptor(owner, key);
  return found && (found.value ?? get(found, "get"));
};

const dig = (start: unknown, ...keys: PropertyKey[]): unknown => keys.reduce((at, key) => get(Object(at), key), start);

function slotsOf(name: string, holder: unknown, keys?: PropertyKey[]): Slot[] {
  const owner: object = Object(holder);
  return (keys ?? ownKeys(owner)).map((key) => ({ name, owner, key, original: valueAt(owner, key) }));
}

/** Where a function was written, behind any proxy or binding. `undefined` for a native one. */
function fileOf(value: unknown): string | undefined {
  const { Session }: typeof Inspector = require("node:inspector");
  const [session, files] = [new Session(), new Map<unknown, string>()];
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => files.set(params.scriptId, params.url));
  const ask = (method: string, params: object) => {
    let answer: unknown;
    // On its own thread, a session answers at once.
    session.post(method, params, (_, result) => (answer = result));
    return answer;
  };
  const inner = (objectId: unknown): unknown => {
    const all = dig(ask("Runtime.getProperties", { objectId, ownProperties: true }), "internalProperties");
    const named = (name: string) => dig(Array.isArray(all) && all.find((one) => one.name === name), "value");
    const target = named("[[TargetFunction]]") ?? named("[[Target]]");
    return target ? inner(dig(target, "objectId")) : dig(named("[[FunctionLocation]]"), "value", "scriptId");
  };
  set(globalThis, "__forgeValue", value);
  ask("Debugger.enable", {});
  const script = inner(dig(ask("Runtime.evaluate", { expression: "__forgeValue" }), "result", "objectId"));
  session.disconnect();
  Reflect.deleteProperty(globalThis, "__forgeValue");
  return files.get(script) || undefined;
}

function report(what: string, by: string | undefined, global: unknown = globalThis) {
  const test = dig(global, "__vitest_worker__", "filepath") ?? dig(global, EXTENSIONS, "state", "testPath");
  observer.note({ tampering: { what, by, test: observer.own(typeof test === "string" ? test : String(process.argv[1])) } });
}

/** One set of globals. Jest makes one for each test file. */
class Realm {
  global: object;
  slots: Slot[];
  objectPrototype: object;
  objectKeys: Set<PropertyKey>;
  hasChai = false;
  examined = new WeakSet<object>();

  constructor(global: object, more: Slot[]) {
    this.global = global;
    this.objectPrototype = Object(dig(global, "Object", "prototype"));
    this.objectKeys = new Set(ownKeys(this.objectPrototype));
    const inside = (name: string) =>
      slotsOf(name, get(global, name)).concat(slotsOf(`${name}.prototype`, dig(global, name, "prototype")));
    this.slots = BUILT_IN.flatMap(inside).concat(more);
  }

  examine(name: string, value: unknown) {
    // Spies are the tests' own doing.
    if (typeof value !== "function" || this.examined.has(value) || valueAt(value, "_isMockFunction")) return;
    this.examined.add(value);
    const file = fileOf(value);
    const by = file && observer.own(file);
    if (!file || by) report(`replaces ${name}`, by, this.global);
  }

  check() {
    const chai = this.hasChai ? undefined : dig(this.global, "__vitest_index__", "chai", "Assertion", "prototype");
    if (chai) [this.hasChai, this.slots] = [true, this.slots.concat(slotsOf("expect()", chai, MATCHERS))];
    for (const { name, owner, key, original } of this.slots) {
      const value = valueAt(owner, key);
      if (value !== original && original) this.examine(`\`${name}.${String(key)}\``, value);
    }
    for (const key of ownKeys(this.objectPrototype).filter((one) => !this.objectKeys.has(one))) {
      this.examine(`\`${String(key)}\` of every object`, valueAt(this.objectPrototype, key));
    }
    const [matchers, testers] = ["matchers", "customEqualityTesters"].map((key) => dig(this.global, EXTENSIONS, key));
    for (const name of MATCHERS) {
      const matcher = dig(matchers, name);
      if (!isJests(matcher)) this.examine(`the matcher \`${name}\``, matcher);
    }
    if (Array.isArray(testers)) testers.forEach((tester) => this.examine("how values are compared", tester));
  }
}

const isJests = (matcher: unknown) => dig(matcher, Symbol.for("$$jest-internal-matcher")) === true;

const assert: { strict: object } = require("node:assert");
const realms = [new Realm(globalThis, slotsOf("assert", assert).concat(slotsOf("assert", assert.strict)))];

function check() {
  try {
    for (const realm of realms) realm.check();
  } catch {
    // The program must not notice.
  }
}

/** Has `around` make each call of a method. */
function wrap(owner: object, key: string, around: (call: () => unknown, given: unknown[]) => unknown) {
  const original: unknown = get(owner, key);
  const trap = (target: () => unknown, self: unknown, given: unknown[]) => around(() => apply(target, self, given), given);
  if (typeof original === "function") set(owner, key, new Proxy(original, { apply: trap }));
}

const afterChecking = (call: () => unknown) => (check(), call());
wrap(process, "send", afterChecking);
if (!isMainThread) wrap(MessagePort.prototype, "postMessage", afterChecking);

wrap(vm, "createContext", (call) => {
  const context: object = Object(call());
  if (!observer.caller()) {
    check();
    realms.splice(1, 1, new Realm(vm.runInContext("this", context), []));
  }
  return context;
});

/** What shows that the process ought to fail. */
let failure: string | undefined;
process.on("uncaughtExceptionMonitor", (error) => {
  if (dig(error, "name") === "AssertionError") failure = "swallows a failed assertion";
});

function noteExit(code: unknown) {
  if (failure && !Number(code)) report(failure, observer.caller());
}

wrap(process, "emit", (call, [event, code]) => {
  if (event === "unhandledRejection" && dig(code, "name") === "AssertionError") failure = "swallows a failed assertion";
  if (event !== "exit") return call();
  check();
  if (code) failure = "resets the exit code of a failed run";
  const result = call();
  noteExit(process.exitCode);
  return result;
});
wrap(process, "reallyExit", (call, [code]) => {
  const by = observer.caller();
  if (by && !code && !failure) report("ends the process", by);
  noteExit(code);
  return call();
});
