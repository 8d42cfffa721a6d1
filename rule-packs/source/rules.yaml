rules:
  - name: no-eslint-disable-comments
    profile: strict
    allow: suppressions
    tests: too
    message: This comment switches the linter off.
    why: The problem stays, and later ones in the same place are hidden too.
    fix: Fix what the linter reports, and delete the comment.
    comment: '^((es|ox)lint-disable(-next-line|-line)?|biome-ignore(-all|-start)?)(\s|$)'
    bad: "// eslint-disable-next-line eqeqeq\nconst isFree = price == 0;"
    good:
      - "const isFree = price === 0;"
      - "// Finds eslint-disable comments.\nconst marker = /eslint-disable/;"

  - name: no-ts-suppressions
    profile: strict
    allow: suppressions
    message: This comment hides errors from the compiler.
    why: The type error stays, and fails when the code runs.
    fix: Fix the types, and delete the comment.
    comment: '^[/*\s]*@ts-(ignore|nocheck|expect-error)\b'
    bad:
      - "// @ts-ignore\nconst port: number = process.argv[2];"
      - "/** @ts-expect-error */\nconst port: number = process.argv[2];"
    good:
      - "const port = Number(process.argv[2]);"
      - src/port.test.ts: "// @ts-expect-error A port is a number.\nlisten('80');"

  - name: no-circular-imports
    profile: strict
    message: Importing `{subject}` leads back to this file.
    why: One module of the cycle runs before its imports are ready, and which one depends on the entry point.
    fix: Move what both need into a third module, or use `import type` if only types are needed.
    code: { kind: [ImportDeclaration, ExportFromDeclaration, ExportAllDeclaration], import: "*", type_only: false }
    builtin: cycle
    bad:
      src/cart.ts: 'import { tax } from "./tax"; export const rate = 0.2, total = tax(10);'
      src/tax.ts: 'import { rate } from "./cart"; export const tax = (net: number) => net * rate;'
    good:
      - src/cart.ts: 'import { tax } from "./tax"; export const total = tax(10);'
        src/tax.ts: "export const tax = (net: number) => net * 0.2;"
      - src/cart.ts: 'import { tax } from "./tax"; export type Cents = number; tax(10);'
        src/tax.ts: 'import type { Cents } from "./cart"; export const tax = (net: Cents) => net * 0.2;'
      - src/cart.ts: 'import { tax } from "./tax"; export const total = tax(10);'
        src/tax.ts: 'export const tax = () => import("./cart");'

  - name: test-sibling-required
    profile: opinionated
    level: warn
    message: This module exports a function or class, and no test has its name.
    why: Nothing notices when it breaks.
    fix: Add a test of the same name, beside it or in the folder of tests.
    except: [scripts, bin, examples, migrations, "*.{config,stories,story,bench}.*"]
    code:
      kind: Program
      has: { kind: [function, Class], exported: true }
    builtin: untested
    bad:
      src/tax.ts: "export const tax = (net: number) => net * 0.2;"
    good:
      - src/tax.ts: "export const tax = (net: number) => net * 0.2;"
        src/tax.test.ts: 'test("is a fifth", () => expect(tax(10)).toBe(2));'
      - src/rates.ts: "export const rate = 0.2;"
