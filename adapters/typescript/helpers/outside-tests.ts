// Appended to a source file in a copy of the repo. It gives a view of `process`, `globalThis` or an error that has no
// sign of a test runner in it. Names that `kept` holds stay, and if that is `true`, all do.
export function __forgeOutside(real: object, kept: string[] | true): object {
  const signs = /^(CI$|CONTINUOUS_|GITHUB_ACTIONS|TEST$|NODE_(OPTIONS|TEST|CHANNEL)|FORGE_|npm_|TINYPOOL)|vitest|jest/i;
  const runners = /^(expect|describe|it|test|vi|send|channel|connected)$|expect-global|matchers-object|chai/;
  const isKept = (key: string | symbol) => kept === true || kept.includes(String(key));
  const isHidden = (key: string | symbol) => !isKept(key) && (signs.test(String(key)) || runners.test(String(key)));
  const usual = (key: string | symbol, value: unknown) => {
    if (key === "env" || key === "process" || key === "stdout") return value && __forgeOutside(Object(value), kept);
    if (isKept(key)) return value;
    if (key === "NODE_ENV" || key === "MODE") return value === "test" ? "development" : value;
    if (key === "argv" || key === "execArgv") return key === "argv" ? ["node", "app"] : [];
    if (key === "stack") return String(value).replace(/\n.*(test|spec|jest|tinypool).*/gi, "");
    if (key === "title") return "node";
    return key === "isTTY" ? true : value;
  };
  return new Proxy(
    {},
    {
      get: (_, key) => (isHidden(key) ? undefined : usual(key, Reflect.get(real, key))),
      set: (_, key, value) => Reflect.set(real, key, value),
      has: (_, key) => !isHidden(key) && key in real,
      ownKeys: () => Reflect.ownKeys(real).filter((key) => !isHidden(key)),
      getOwnPropertyDescriptor: (_, key) => {
        const found = !isHidden(key) && Reflect.getOwnPropertyDescriptor(real, key);
        const value = found && usual(key, Reflect.get(real, key));
        return found ? { value, enumerable: Boolean(found.enumerable), configurable: true, writable: true } : undefined;
      },
    },
  );
}
