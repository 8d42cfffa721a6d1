rules:
  - name: no-import-build-output
    profile: strict
    message: "`{subject}` is the output of a build."
    why: It is missing in a fresh checkout, and stale after any edit to its source.
    fix: Import the source file, or the package by its name.
    except: [bin, scripts, examples, bench, benchmark, benchmarks, perf, "*.config.*"]
    code:
      import: "{.,..,../*}/{dist,build,out,.next,.output}{,/*}"
      not: { import: ["*/node_modules/*", "*.{node,wasm}", "*/{dist,build}/server{,/*}"] }
    builtin: leads-to-output
    bad: 'import { total } from "../dist/cart.js";'
    good:
      - 'import { total } from "./cart.js";'
      - 'import { parse } from "yaml/dist/index.js";'
      - 'const app = await import("../build/server/index.js");'
      - { src/cli.ts: 'import { run } from "./build/run";', src/build/run.ts: "export const run = () => 0;" }

  - name: no-import-test-from-source
    level: warn
    error_in: strict
    message: Shipped code imports `{subject}`, which belongs to the tests.
    why: Test code and its data end up in production, or are missing there.
    fix: Move what both need into a source file, and import it from there.
    files: [src, lib, app]
    except: [scripts, testing, stories, "*.{stories,story,bench,config}.*", "*[tT]est*", "*[sS]pec.*"]
    code:
      # A folder that is only called `test` or `spec` may be a feature.
      import:
        - "*.test{,.js,.jsx,.ts,.tsx,.mjs}"
        - "*/__tests__/*"
        - "*../{test,tests}/{fixture,mock,helper,util,data,factor}*"
      type_only: false
      not: { any: [{ inside: { kind: [IfStatement, ConditionalExpression] } }, { import: "*?*" }] }
    builtin: leads-to-test
    bad:
      - src/cart.ts: 'import { prices } from "./cart.test";'
        src/cart.test.ts: "export const prices = { tea: 3 };"
      - src/cart.ts: 'import { prices } from "../tests/fixtures";'
        tests/fixtures.ts: "export const prices = { tea: 3 };"
    good:
      - src/cart.ts: 'import { prices } from "./prices";'
        src/prices.ts: "export const prices = { tea: 3 };"
      - src/cli.ts: 'import { run } from "./commands/test/run";'
        src/commands/test/run.ts: "export const run = () => 0;"
      - src/cart.stories.ts: 'import { prices } from "./__tests__/prices";'
        src/__tests__/prices.ts: "export const prices = { tea: 3 };"

  - name: no-react-in-services
    profile: opinionated
    message: A service or data module imports `{subject}`.
    why: It can then no longer be used or tested apart from the user interface.
    fix: Move the part that needs React into a hook or a component.
    files: [services, repositories, "*.{service,repository}.*"]
    except: [app/**/services/**/*.tsx, pages, "use[A-Z-]*"]
    code:
      import: [react, "react-dom{,/client}"]
      type_only: false
    example_file: src/services/users.ts
    bad: |
      import { useState } from "react";
      export const users = () => useState([]);
    good:
      - 'export const users = () => client.get("/users");'
      - 'import type { ReactNode } from "react";'
