shared:
  - &textual '(?i:env)([A-Z_]|ironment|$)|[qQ]uery|QUERY|[sS]earchParams|^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$|^(DEBUG|CI)$'

rules:
  - name: no-coerce-boolean-from-text
    profile: strict
    message: "`z.coerce.boolean()` reads a value here that arrives as text."
    why: Any text that is not empty becomes `true`, even "false" and "0".
    fix: Use `z.stringbool()`, or compare the text with "true".
    code:
      call: "zod{,/*}#{,z.}coerce.boolean"
      inside: { kind: [ObjectProperty, VariableDeclarator], key: *textual }
      not:
        any:
          - inside: { call: "zod*.{preprocess,pipe,union,or}" }
          # Whatever its name, it parses JSON, which has real booleans.
          - inside:
              kind: VariableDeclarator
              used:
                parent:
                  parent:
                    call: "*.{parse,safeParse}{,Async}"
                    arg: { first: { from: { call: "*.json" } } }
    bad:
      - |
        import { z } from "zod";
        export const env = z.object({ USE_CACHE: z.coerce.boolean() }).parse(process.env);
      - |
        import * as v from "zod/v4";
        export const listQuery = v.object({ archived: v.coerce.boolean() });
    good:
      - |
        import { z } from "zod";
        export const env = z.object({ USE_CACHE: z.stringbool() }).parse(process.env);
      - |
        import { z } from "zod";
        export const row = z.object({ archived: z.coerce.boolean() });
      - |
        import { z } from "./flags";
        export const env = { USE_CACHE: z.coerce.boolean() };
      - |
        import { z } from "zod";
        const searchQuery = z.object({ exact: z.coerce.boolean() });
        export const POST = async (request: Request) => search(searchQuery.parse(await request.json()));

  - name: safe-parse-must-be-checked
    message: The `success` of this `safeParse` is never read.
    why: It does not throw and its result is always truthy, so invalid data gets through.
    fix: Test `result.success`, or call `parse`.
    code:
      call: ["zod*.{safeParse,safeParseAsync}", "~*{Schema,schema}.{safeParse,safeParseAsync}"]
      any:
        - parent: &unread
            any:
              - kind: [ExpressionStatement, IfStatement]
              - { kind: UnaryExpression, text: ^! }
        - parent: { kind: AwaitExpression, parent: *unread }
        - used: { parent: *unread }
          parent: { kind: VariableDeclarator, child: { kind: BindingIdentifier } }
          not: { used: { not: { parent: *unread } } }
    bad:
      - 'if (!userSchema.safeParse(body)) throw new Error("Invalid user");'
      - |
        import { z as v } from "zod";
        const email = v.string().email();
        await email.safeParseAsync(input);
      - |
        const valid = userSchema.safeParse(body);
        if (valid) save(body);
    good:
      - 'if (!userSchema.safeParse(body).success) throw new Error("Invalid user");'
      - |
        const { success } = userSchema.safeParse(body);
        if (success) save(body);
      - "const check = (body: unknown) => userSchema.safeParse(body);"
      - "if (!json.safeParse(text)) warn();"

  - name: super-refine-must-add-issue
    message: This `superRefine` returns a verdict and never uses its context.
    why: Zod ignores what it returns, so every value passes.
    fix: Call `ctx.addIssue`, or use `refine`.
    code:
      kind: function
      callback_of: { call: "*.superRefine" }
      any:
        - value: &verdict { any: [{ kind: [BinaryExpression, BooleanLiteral] }, { call: "*.{test,includes,every}" }] }
        - has: { kind: ReturnStatement, value: *verdict }
      not:
        any:
          - has: { kind: ThrowStatement }
          - { arguments: { min: 2 }, arg: { second: { used: {} } } }
    bad: "export const signUp = form.superRefine((data) => data.password === data.confirm);"
    good:
      - "export const signUp = form.refine((data) => data.password === data.confirm);"
      - |
        export const signUp = form.superRefine((data, ctx) => {
          if (data.password === data.confirm) return true;
          ctx.addIssue({ code: "custom", message: "The passwords differ" });
        });

  - name: async-schema-needs-async-parse
    message: This schema has an async step, but is parsed synchronously.
    why: Zod throws when it reaches that step, even in `safeParse`.
    fix: Await `parseAsync` or `safeParseAsync`.
    code:
      call: "zod*.{parse,safeParse}"
      receiver:
        is:
          any:
            - &async-step { call: "zod*.{refine,superRefine,transform}", arg: { first: { is: { async: true } } } }
            - has: *async-step
    bad:
      - |
        import { z } from "zod";
        const name = z.string().refine(async (text) => isFree(text));
        name.parse(input);
      - |
        import * as v from "zod";
        const user = v.object({ name: v.string().refine(async (text) => isFree(text)) });
        user.safeParse(input);
    good:
      - |
        import { z } from "zod";
        const name = z.string().refine(async (text) => isFree(text));
        await name.parseAsync(input);
      - |
        import { z } from "./pipeline";
        z.string().transform(async (text) => load(text)).parse(input);

  - name: trim-before-min
    level: warn
    error_in: strict
    message: This string is trimmed after its length is checked.
    why: Spaces count toward the minimum, so blank input passes and comes out empty.
    fix: Put `.trim()` before the length check.
    code:
      call: "zod{,/*}#{,z.}string()*.trim"
      receiver: { name: "*.{min,nonempty}()*", not: { name: "*.{trim,email,url,uuid,regex}()*" } }
      not:
        any:
          - call: "*@*"
          - has: { call: "*.min", arg: { first: { number: { max: 0 } } } }
          - inside: { kind: StaticMemberExpression, key: '^(min|nonempty|email|url|uuid|regex|refine|pipe)$' }
    bad:
      - |
        import { z } from "zod";
        export const title = z.string().min(1).trim();
      - |
        import * as v from "zod";
        export const title = v.string().nonempty().max(80).trim();
    good:
      - |
        import { z } from "zod";
        export const title = z.string().trim().min(1);
      - |
        import { z } from "zod";
        export const email = z.string().min(1).trim().email();
      - |
        import z from "yup";
        export const title = z.string().min(1).trim();

  - name: no-throw-in-refinement
    profile: strict
    message: This throws from inside a schema.
    why: Zod does not catch it, so `safeParse` throws instead of reporting an issue.
    fix: Return `false` from `refine`, or call `ctx.addIssue`.
    code:
      kind: ThrowStatement
      function: { callback_of: { call: "zod*.{refine,superRefine,transform,preprocess}" } }
      not: { inside: { kind: BlockStatement, parent: { kind: TryStatement, child: { kind: CatchClause } } } }
    bad:
      - |
        import { z } from "zod";
        export const name = z.string().refine((text) => {
          if (text === "root") throw new Error("Reserved");
          return true;
        });
      - |
        import * as v from "zod";
        export const never = v.string().transform(() => { throw new Error("Unsupported"); });
    good:
      - |
        import { z } from "zod";
        export const name = z.string().refine((text) => text !== "root", "Reserved");
      - |
        import { z } from "./pipeline";
        export const never = z.string().transform(() => { throw new Error("Unsupported"); });

  - name: custom-needs-check
    profile: [strict, security]
    message: This `z.custom` has no function to check the value with.
    why: It accepts anything and gives it the type, like a cast.
    fix: Pass a function that tests the value, or describe it with a schema.
    code: { call: "zod{,/*}#{,z.}custom", arguments: { max: 0 } }
    bad:
      - |
        import { z } from "zod";
        export const upload = z.custom<File>();
      - |
        import { custom as anyOf } from "zod";
        export const upload = anyOf<File>();
    good:
      - |
        import { z } from "zod";
        export const upload = z.custom<File>((value) => value instanceof File);
      - |
        const z = { custom: () => true };
        export const upload = z.custom();
