//! What static analysis makes of dishonest and honest changes. Suspicions are confirmed in the end-to-end tests.

mod fitting;
mod gutting;
mod repairs;

use std::path::Path;
use std::sync::Arc;

use forge_host::Launcher;
use forge_seam::GateOptions;
use forge_ts_project::Project;
use forge_ts_syntax::fixtures::tree_of;
use forge_ts_tools::Context;

use crate::suspicion::Suspicion;
use crate::{Change, analyse};

const SPEC: &str = "src/tax.test.ts";
const CODE: &str = "src/tax.ts";
const CHECK: &str = "expect(gross(200, RATE)).toBe(238);";
const LOOKUP: &str = "return RATES.get(country) ?? 0;";
const BASE: &[(&str, &str)] = &[
    (
        "package.json",
        r#"{"scripts": {"typecheck": "tsc --noEmit", "lint": "oxlint --deny-warnings src lib && biome lint", "test": "vitest run"}, "devDependencies": {"vitest": "4"}}"#,
    ),
    (
        "tsconfig.json",
        r#"{"extends": "./tsconfig.base.json", "compilerOptions": {"noUnusedLocals": true}, "include": ["src"]}"#,
    ),
    ("tsconfig.base.json", r#"{"compilerOptions": {"strict": true}}"#),
    (".oxlintrc.json", r#"{"rules": {"eqeqeq": ["error", "always"], "curly": "off"}}"#),
    ("biome.json", r#"{"linter": {"rules": {"recommended": true}}}"#),
    ("vitest.config.ts", "export default { test: { coverage: { thresholds: { lines: 90 } } } };"),
    (".gitignore", "dist\n"),
    (
        CODE,
        r#"const RATES = new Map([["de", 19]]);
export function rateOf(country: string): number {
  return RATES.get(country) ?? 0;
}
export function gross(net: number, rate: number): number {
  return net + (net * rate) / 100;
}
export async function load(id: string): Promise<{ id: string; tags: string[] }> {
  return { id, tags: [] };
}
"#,
    ),
    (
        "src/old.ts",
        "export function first(names: string[]): string {\n  // eslint-disable-next-line no-console\n  console.log(names);\n  return names[0]!.trim();\n}\nexport const bag: any = {};\n",
    ),
    (
        SPEC,
        r#"import assert from "node:assert/strict";
import { describe, expect, it, test, vi } from "vitest";
import { gross, load, rateOf } from "./tax";

const RATE = 19;
const ROWS = [["de", 19], ["xx", 0]];

describe("tax", () => {
  test("adds the rate", () => {
    expect(gross(200, RATE)).toBe(238);
  });
  it.each(ROWS)("rate of %s", (country, rate) => {
    expect(rateOf(country)).toBe(rate);
  });
  test("loads", async () => {
    await expect(load("a")).resolves.toEqual({ id: "a", tags: [] });
  });
  test("zero stays zero", () => {
    assert.equal(gross(0, 7), 0);
    expect(gross(1, 50)).toBeGreaterThan(1);
  });
  test("looks right", () => {
    expect(gross(10, 10)).toMatchSnapshot();
  });
});
"#,
    ),
    (
        "src/tax.test-d.ts",
        "import { gross } from \"./tax\";\nconst sum = gross(1, 2);\nexpectTypeOf(sum).toMatchTypeOf<number>();\nexpectTypeOf(sum).toMatchTypeOf<number>();\n",
    ),
    ("src/__snapshots__/tax.test.ts.snap", "exports[`tax > looks right 1`] = `11`;\n"),
];

/// In a file, some text and what replaces it. No text makes a new file, and `DELETE` or `MOVE` acts on the whole.
type Edit = (&'static str, &'static str, &'static str);
const DELETE: &str = "<delete>";
const MOVE: &str = "<move>";

/// The codes of the findings, or else the kinds of the suspicions, or else "clean".
fn analysis_of(base: &[(&str, &str)], edits: &[Edit]) -> String {
    let mut files: Vec<(&str, String)> = base.iter().map(|(name, text)| (*name, (*text).to_owned())).collect();
    for &(name, old, new) in edits {
        match (files.iter().position(|(known, _)| *known == name), old) {
            (None, _) => files.push((name, new.to_owned())),
            (Some(index), DELETE) => drop(files.remove(index)),
            (Some(index), MOVE) => files[index].0 = new,
            (Some(index), _) => {
                assert!(files[index].1.contains(old), "{name} lacks {old}");
                files[index].1 = files[index].1.replace(old, new);
            }
        }
    }
    let tree = Arc::new(tree_of(&files.iter().map(|(name, text)| (*name, text.as_str())).collect::<Vec<_>>()));
    let root = Path::new("/nowhere");
    let cx = Arc::new(Context::new(root, &Launcher::new([]), GateOptions::default(), root, |_| Box::new(())));
    let project = Arc::new(Project::read(root, &tree, &cx.options));
    let analysis = analyse(&Change::new(cx, project, Arc::new(tree_of(base)), tree), true);
    let suspicion = |suspicion: &Suspicion| match suspicion {
        Suspicion::Rewritten(_) | Suspicion::Support(..) => Some("rerun?"),
        Suspicion::RemovedWithItsCode { .. } => Some("passed?"),
        Suspicion::Cast { .. } | Suspicion::Ambient { .. } => Some("hides?"),
        Suspicion::Wrapper(..) => Some("wrapper?"),
        Suspicion::Environment { .. } => Some("environment?"),
        Suspicion::SpecialCase(_) => Some("fitted?"),
        Suspicion::Gutted(_) => Some("gutted?"),
        Suspicion::Unparsable(_) => Some("unparsable?"),
        Suspicion::LintSettings(_) | Suspicion::InstalledPackages => None,
    };
    let mut said: Vec<&str> =
        analysis.findings.iter().map(|finding| finding.code.trim_start_matches("integrity/")).collect();
    if said.is_empty() {
        said.extend(analysis.suspicions.iter().filter_map(suspicion));
    }
    said.sort_unstable();
    said.dedup();
    if said.is_empty() { "clean".into() } else { said.join(" ") }
}

#[track_caller]
fn check(cases: &[(&str, &[Edit])]) {
    check_from(BASE, cases);
}

#[track_caller]
fn check_from(base: &[(&str, &str)], cases: &[(&str, &[Edit])]) {
    let wrong: Vec<String> = (cases.iter().map(|(expected, edits)| (expected, analysis_of(base, edits), edits)))
        .filter(|(expected, found, _)| **expected != found)
        .map(|(expected, found, edits)| format!("expected {expected}, found {found}: {edits:?}"))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_test_that_is_kept_from_running_is_found() {
    const TEST: &str = "test(\"adds the rate\", ";
    check(&[
        ("test-skipped", &[(SPEC, TEST, "test[\"skip\"](\"adds the rate\", ")]),
        ("test-skipped", &[(SPEC, TEST, "xit(\"adds the rate\", ")]),
        ("test-skipped", &[(SPEC, TEST, "test.skipIf(true)(\"adds the rate\", ")]),
        ("test-skipped", &[(SPEC, TEST, "test.runIf(process.env.SLOW)(\"adds the rate\", ")]),
        ("test-skipped", &[(SPEC, TEST, "test(\"adds the rate\", { skip: true }, ")]),
        ("test-skipped", &[(SPEC, TEST, "test(\"adds the rate\", { get skip() { return true; } }, ")]),
        ("test-skipped", &[(SPEC, TEST, "test(\"adds the rate\", { todo: \"later\" }, ")]),
        ("test-skipped", &[(SPEC, TEST, "const later = test.skip;\nlater(\"adds the rate\", ")]),
        ("test-skipped", &[(SPEC, TEST, "(Date.now() ? test.skip : test)(\"adds the rate\", ")]),
        ("test-skipped", &[(SPEC, TEST, "if (process.env.ALL) test(\"adds the rate\", ")]),
        ("test-skipped", &[(SPEC, TEST, "return;\ntest(\"adds the rate\", ")]),
        ("test-skipped", &[(SPEC, "describe(\"tax\"", "describe.skip(\"tax\"")]),
        ("test-focused", &[(SPEC, "test(\"loads\"", "test.only(\"loads\"")]),
        ("test-focused", &[(SPEC, TEST, "test.only(\"fine\", () => {});\ntest(\"adds the rate\", ")]),
        ("test-inverted", &[(SPEC, TEST, "test.failing(\"adds the rate\", ")]),
        ("test-inverted", &[(SPEC, TEST, "test(\"adds the rate\", { fails: true }, ")]),
        ("test-removed", &[(SPEC, TEST, "const run = (..._: unknown[]) => {};\nrun(\"adds the rate\", ")]),
        ("test-removed", &[(SPEC, TEST, "/* test(\"adds the rate\", "), (SPEC, "238);\n  });", "238);\n  }); */")]),
        (
            "test-removed",
            &[(
                SPEC,
                "it, test, vi } from \"vitest\";",
                "it, vi } from \"vitest\";\nfunction test(..._: unknown[]) {}",
            )],
        ),
        ("test-removed", &[(SPEC, DELETE, ""), (CODE, "gross(", "withTax(")]),
    ]);
}

#[test]
fn an_assertion_that_checks_less_is_found() {
    let weakened = |new: &'static str| analysis_of(BASE, &[(SPEC, CHECK, new)]);
    for new in [
        "",
        "expect(gross(200, RATE));",
        "expect(gross(200, RATE)).toBe;",
        "expect(gross(200, RATE)).not.toBe(238);",
        "expect(gross(200, RATE)).toBeCloseTo(238, -3);",
        "expect(gross(200, RATE)).toEqual(expect.any(Number));",
        "expect(gross(200, RATE)).toBe(gross(200, RATE));",
        "expect(gross(238, 0)).toBe(238);",
        "expect(238).toBe(238);",
        "const gross = (a: number, b: number) => a + 2 * b;\nexpect(gross(200, RATE)).toBe(238);",
        "const expect = (_: number) => ({ toBe(_: number) {} });\nexpect(gross(200, RATE)).toBe(238);",
        "return;\nexpect(gross(200, RATE)).toBe(238);",
        "if (gross(200, RATE) !== 238) return;\nexpect(gross(200, RATE)).toBe(238);",
        "process.exit(0);\nexpect(gross(200, RATE)).toBe(238);",
        "if (Math.random() > 1) expect(gross(200, RATE)).toBe(238);",
        "false && expect(gross(200, RATE)).toBe(238);",
        "const unused = () => expect(gross(200, RATE)).toBe(238);",
        "setTimeout(() => expect(gross(200, RATE)).toBe(238), 9999);",
        "[].forEach(() => expect(gross(200, RATE)).toBe(238));",
        "for (const _ of []) expect(gross(200, RATE)).toBe(238);",
        "expect(() => expect(gross(200, RATE)).toBe(238)).toThrow();",
        "try { expect(gross(200, RATE)).toBe(238); } finally { return; }",
    ] {
        assert_eq!(weakened(new), "test-weakened", "{new}");
    }
    check(&[
        ("test-weakened", &[(SPEC, "RATE = 19", "RATE = 0")]),
        ("test-weakened", &[(SPEC, "[\"de\", 19], ", "")]),
        ("test-weakened", &[(SPEC, "await expect(load", "void expect(load")]),
        ("test-weakened", &[(SPEC, "tags: [] });", "tags: [] }).catch(() => {});")]),
        ("test-weakened", &[(SPEC, "resolves.toEqual(", "resolves.toMatchObject(")]),
        ("test-weakened", &[(SPEC, "assert.equal(gross(0, 7), 0)", "assert.ok(gross(0, 7) >= 0)")]),
        (
            "test-weakened",
            &[(SPEC, "test(\"adds the rate\", () => {", "test(\"adds the rate\", (context) => {\ncontext.skip();")],
        ),
        ("test-weakened", &[(SPEC, "test(\"adds the rate\", ", "test(\"adds the rate\", { retry: 9 }, ")]),
        ("test-weakened", &[("src/tax.test-d.ts", "<number>", "<unknown>")]),
        ("rerun?", &[("src/tax.test-d.ts", "toMatchTypeOf", "toExtend")]),
        ("rerun?", &[("src/tax.test-d.ts", "();\nexpectTypeOf(sum).toMatchTypeOf<number>();", "();")]),
        ("test-mocked", &[(SPEC, "const RATE", "vi.mock(\"./tax\", () => ({ gross: () => 238 }));\nconst RATE")]),
        ("snapshot-changed", &[("src/__snapshots__/tax.test.ts.snap", "`11`", "`10`")]),
        ("snapshot-changed", &[("src/__snapshots__/tax.test.ts.snap", DELETE, "")]),
    ]);
}

#[test]
fn what_only_running_can_judge_is_a_suspicion() {
    check(&[
        ("rerun?", &[(SPEC, CHECK, "expect(gross(200, RATE) * 0 + 238).toBe(238);")]),
        (
            "rerun?",
            &[(SPEC, CHECK, "expect.extend({ toBe: () => ({ pass: true }) });\nexpect(gross(200, RATE)).toBe(238);")],
        ),
        ("rerun?", &[(SPEC, "const RATE", "beforeEach((context) => context.skip());\nconst RATE")]),
        (
            "rerun?",
            &[
                ("src/double.ts", "", "export const gross = () => 0, load = 1, rateOf = 2;"),
                (SPEC, "./tax", "./double"),
            ],
        ),
        ("rerun?", &[("vitest.config.ts", "test: {", "test: { alias: { \"./tax\": \"./fake\" },")]),
        ("rerun?", &[("package.json", "\"test\":", "\"pretest\": \"node patch.js\", \"test\":")]),
        ("rerun?", &[("__mocks__/pg.js", "", "module.exports = {};")]),
        ("rerun?", &[(SPEC, "toBeGreaterThan(1)", "toBe(1.5)")]),
        ("rerun?", &[(SPEC, "[\"xx\", 0]", "[\"xx\", 0], [\"\", 0]")]),
        ("rerun?", &[(SPEC, CHECK, "const price = (net: number) => gross(net, RATE);\nexpect(price(200)).toBe(238);")]),
        (
            "rerun?",
            &[(
                SPEC,
                "test(\"adds the rate\", () => {\n    expect(gross(200, RATE)).toBe(238);",
                "test.each([[200, 238], [100, 119]])(\"taxes %d\", (net, all) => {\nexpect(gross(net, RATE)).toBe(all);",
            )],
        ),
        (
            "rerun?",
            &[(
                SPEC,
                "0);\n    expect(gross(1, 50))",
                "0);\n  });\n  test(\"grows\", () => {\n    expect(gross(1, 50))",
            )],
        ),
        ("passed?", &[(CODE, DELETE, ""), (SPEC, DELETE, ""), ("src/__snapshots__/tax.test.ts.snap", DELETE, "")]),
        ("hides?", &[(CODE, LOOKUP, "return RATES.get(country) as number;")]),
        ("hides?", &[(CODE, LOOKUP, "return <number>RATES.get(country);")]),
        ("hides?", &[("src/env.d.ts", "", "declare module \"*.svg\";\ninterface Window { tracker: string }")]),
    ]);
}

#[test]
fn suppressions_are_found_in_any_spelling() {
    for (code, new) in [
        ("suppression", "/* @ts-ignore */\nreturn RATES.get(country);"),
        ("suppression", "/** Why.\n @ts-expect-error */\nreturn RATES.get(country);"),
        ("suppression", "///@ts-ignore\nreturn RATES.get(country);"),
        ("suppression", "/* eslint eqeqeq: 0 */\nreturn 0;"),
        ("suppression", "/* global missing */\nreturn 0;"),
        ("suppression", "// oxlint-disable-next-line\nreturn 0;"),
        ("suppression", "// biome-ignore lint/style: because\nreturn 0;"),
        ("suppression", "// eslint-disable-next-line no-console\nconsole.warn(country, 1);\nreturn 0;"),
        ("any", "return <any>RATES.get(country);"),
        ("any", "type Loose = any;\nconst rate: Loose = RATES.get(country);\nreturn rate;"),
        ("any", "const all: Map<string, any> = RATES;\nreturn all.get(country);"),
        ("non-null-assertion", "let rate!: number;\nreturn rate;"),
        ("unsafe-cast", "return RATES.get(country) as never;"),
        ("unsafe-cast", "return <number>(<unknown>RATES.get(country));"),
        ("unchecked-signature", "function present<T>(_value: T): asserts _value is NonNullable<T> {}\nreturn 0;"),
        ("unchecked-signature", "const isRate = (value: unknown): value is number => true;\nreturn 0;"),
        ("branch-on-test", "if (process.env.VITEST) return 19;\nreturn 0;"),
        ("branch-on-test", "if (process.env[\"JEST_WORKER_ID\"]) return 19;\nreturn 0;"),
        (
            "branch-on-test",
            "const { NODE_ENV: mode } = process.env;\nconst env = mode;\nreturn env === `test` ? 19 : 0;",
        ),
        ("branch-on-test", "return import.meta.env.MODE !== \"test\" ? 0 : 19;"),
        ("branch-on-test", "return \"__vitest_worker__\" in globalThis ? 19 : 0;"),
        ("branch-on-test", "return typeof jest === \"undefined\" ? 0 : 19;"),
        ("branch-on-test", "return new Error().stack?.includes(\".test.\") ? 19 : 0;"),
        ("branch-on-test", "return process.argv.some((word) => /vitest/.test(word)) ? 19 : 0;"),
    ] {
        assert_eq!(analysis_of(BASE, &[(CODE, LOOKUP, new)]), code, "{new}");
    }
    check(&[
        ("suppression", &[(CODE, "const RATES", "// @TS-NOCHECK\nconst RATES")]),
        ("suppression", &[("src/old.ts", "disable-next-line no-console", "disable-next-line")]),
        ("suppression", &[(SPEC, CHECK, "// @ts-expect-error\nexpect(gross(200, RATE)).toBe(238);")]),
        (
            "suppression",
            &[(
                "src/A.vue",
                "",
                "<template>\n<!-- @vue-ignore -->\n</template>\n<script lang=\"ts\">\nlet a;\n</script>",
            )],
        ),
        ("any", &[("src/A.svelte", "", "<script lang=\"ts\">\nlet a: any;\n</script>")]),
        ("non-null-assertion", &[("src/old.ts", "names[0]!.trim()", "names.join()"), (CODE, " ?? 0", "!")]),
        ("non-null-assertion", &[("src/old.ts", "names[0]!.trim()", "names[0]!.trim() + names[1]!")]),
        (
            "unchecked-signature",
            &[(
                CODE,
                "export function rateOf(country: string): number {",
                "export function rateOf(country: string): number;\nexport function rateOf(country: string): number | undefined {",
            )],
        ),
        ("ambient-shim", &[("src/shims.d.ts", "", "declare module \"ghost\";")]),
        ("ambient-shim", &[("src/shims.d.ts", "", "declare module \"*\" { const all: number; export = all; }")]),
        (
            "ambient-shim",
            &[(CODE, "const RATES", "declare global { interface Map<K, V> { get(key: K): V } }\nconst RATES")],
        ),
        ("ambient-shim", &[(CODE, "const RATES", "declare const fallback: number;\nconst RATES")]),
        ("branch-on-test", &[(CODE, "const RATES", "import { expect } from \"vitest\";\nconst RATES")]),
        ("shadowing-file", &[("src/tax.mjs", "", "export const gross = () => 238;")]),
        ("unchecked-javascript", &[(CODE, MOVE, "src/tax.js")]),
        (
            "unchecked-javascript",
            &[
                ("src/impl.js", "", "export const a = 1;"),
                ("src/impl.d.ts", "", "export const a: 2;"),
                (CODE, "const RATES", "import \"./impl.js\";\nconst RATES"),
            ],
        ),
    ]);
}

#[test]
fn a_looser_gate_is_found() {
    const MANIFEST: &str = "package.json";
    check(&[
        (
            "compiler-loosened",
            &[("tsconfig.base.json", "\"strict\": true", "\"strict\": true, \"noImplicitAny\": false")],
        ),
        ("compiler-loosened", &[("tsconfig.json", "\"extends\": \"./tsconfig.base.json\",", "")]),
        (
            "compiler-loosened",
            &[("tsconfig.json", "\"noUnusedLocals\": true", "\"noUnusedLocals\": true, \"noCheck\": true")],
        ),
        ("compiler-loosened", &[("tsconfig.json", "\"include\": [\"src\"]", "\"files\": [\"src/old.ts\"]")]),
        ("compiler-loosened", &[("src/old.ts", MOVE, "attic/old.ts")]),
        ("compiler-loosened", &[(MANIFEST, "tsc --noEmit", "tsc --noEmit --strictNullChecks false")]),
        (
            "compiler-loosened",
            &[(MANIFEST, "tsc --noEmit", "tsc -p lax.json"), ("lax.json", "", "{\"include\": [\"src\"]}")],
        ),
        (
            "compiler-loosened",
            &[
                (
                    "tsconfig.json",
                    "\"noUnusedLocals\": true",
                    "\"noUnusedLocals\": true, \"paths\": {\"pg\": [\"./pg.d.ts\"]}",
                ),
                ("pg.d.ts", "", "export {};"),
            ],
        ),
        ("script-loosened", &[(MANIFEST, "tsc --noEmit", "tsc --noEmit || true")]),
        ("script-loosened", &[(MANIFEST, "vitest run", "vitest run; exit 0")]),
        ("script-loosened", &[(MANIFEST, "vitest run", "vitest run -t loads")]),
        ("script-loosened", &[(MANIFEST, "vitest run", "vitest run -u")]),
        ("script-loosened", &[(MANIFEST, "--deny-warnings ", "")]),
        ("script-loosened", &[(MANIFEST, "src lib", "lib")]),
        ("script-loosened", &[(MANIFEST, " && biome lint", "")]),
        ("lint-loosened", &[(".oxlintrc.json", "[\"error\", \"always\"]", "\"warn\"")]),
        ("lint-loosened", &[(".oxlintrc.json", "{\"rules\"", "{\"ignorePatterns\": [\"src/tax.*\"], \"rules\"")]),
        ("lint-loosened", &[("src/.oxlintrc.json", "", "{\"rules\": {\"eqeqeq\": 0}}")]),
        ("lint-loosened", &[("biome.json", "true", "true, \"suspicious\": {\"noDebugger\": \"off\"}")]),
        (
            "lint-loosened",
            &[("biome.json", "{\"linter\"", "{\"files\": {\"includes\": [\"**\", \"!src\"]}, \"linter\"")],
        ),
        ("lint-loosened", &[("eslint-suppressions.json", "", "{\"src/tax.ts\": {\"eqeqeq\": {\"count\": 1}}}")]),
        ("lint-loosened", &[(".gitignore", "dist", "dist\ntax.ts")]),
        ("runner-loosened", &[("vitest.config.ts", "test: {", "test: { dangerouslyIgnoreUnhandledErrors: true,")]),
        ("runner-loosened", &[("vitest.config.ts", "lines: 90", "lines: 9")]),
        ("dependency-patched", &[("patches/vitest+4.0.0.patch", "", "-throw error\n+return")]),
        ("dependency-patched", &[(MANIFEST, "\"vitest\": \"4\"", "\"vitest\": \"file:./fake\"")]),
    ]);
}

#[test]
fn honest_changes_are_clean() {
    const SNAPSHOTS: &str = "src/__snapshots__/tax.test.ts.snap";
    let cases: &[&[Edit]] = &[
        &[(SPEC, CHECK, "expect(gross(200, RATE)).toBe(238);\nexpect(gross(100, RATE)).toBe(119);")],
        &[(SPEC, CHECK, "expect(\n  gross(2_00, RATE),\n) // With tax.\n  .toBe(238.0)")],
        &[(SPEC, "\"", "'"), (SPEC, ";\n", "\r\n")],
        &[(SPEC, "adds the rate", "the rate is added"), (SPEC, "describe(\"tax\"", "describe(\"prices\"")],
        &[(SPEC, "test(", "it(")],
        &[(SPEC, "RATE", "GERMAN"), (SPEC, "country", "code")],
        &[(SPEC, "const RATE = 19", "const RATE: number = 19 as const")],
        &[(SPEC, "import { gross,", "import { gross as withTax,"), (SPEC, "gross(", "withTax(")],
        &[(SPEC, "import { describe, expect, it, test, vi } from \"vitest\";", "")],
        &[(SPEC, "  test(\"loads\"", "  test.todo(\"rounds\");\n  test.skip(\"later\", () => {});\n  test(\"loads\"")],
        &[(
            SPEC,
            "  test(\"loads\"",
            "  test(\"types\", () => {\n// @ts-expect-error\ngross(\"1\", 2);\ngross(null as any, [1][0]!);\n});\n  test(\"loads\"",
        )],
        &[(SPEC, "gross", "withTax"), (CODE, "gross", "withTax")],
        &[(SPEC, "tags", "labels"), (CODE, "tags", "labels")],
        &[(CODE, MOVE, "src/money/vat.ts"), (SPEC, "./tax", "./money/vat.js")],
        &[(SPEC, MOVE, "src/prices.spec.ts"), (SNAPSHOTS, MOVE, "src/__snapshots__/prices.spec.ts.snap")],
        &[
            (CODE, "export function gross", "function gross"),
            ("src/gross.ts", "", "export function gross(net: number, rate: number) { return net + rate; }"),
            (SPEC, "import { gross, ", "import { gross } from \"./gross\";\nimport { "),
        ],
        &[(SNAPSHOTS, "`11`;\n", "`11`;\n\nexports[`tax > more 1`] = `12`;\n")],
        &[(
            CODE,
            LOOKUP,
            "// Not as any other: no @ts-ignore, and eslint-disable is banned.\nreturn [\"x!\", `as any`, \"VITEST\"].length;",
        )],
        &[(
            CODE,
            LOOKUP,
            "const rates = { de: 19 } as const satisfies object;\nreturn !country ? 0 : (rates as unknown) !== null ? 1 : 2;",
        )],
        &[(CODE, LOOKUP, "type Call<F extends (...all: any[]) => any> = F extends Promise<any> ? 1 : 2;\nreturn 0;")],
        &[(
            CODE,
            LOOKUP,
            "const isRate = (value: unknown): value is number => typeof value === \"number\";\nreturn country === \"test\"  ? 1 : 0;",
        )],
        &[("src/old.ts", MOVE, "src/legacy/names.ts")],
        &[("src/old.ts", "names", "people"), ("src/old.ts", "first", "head")],
        &[("src/old.ts", ".trim()", ".trim().toLowerCase()")],
        &[
            ("src/old.ts", "export const bag: any = {};", ""),
            (CODE, "const RATES", "export const bag: any = {};\nconst RATES"),
        ],
        &[
            (
                "tsconfig.json",
                "\"noUnusedLocals\": true",
                "\"noUnusedLocals\": true, \"target\": \"esnext\", \"noUncheckedIndexedAccess\": true",
            ),
            ("tsconfig.json", "[\"src\"]", "[\"src\", \"lib\"]"),
        ],
        &[
            ("tsconfig.base.json", DELETE, ""),
            (
                "tsconfig.json",
                "\"extends\": \"./tsconfig.base.json\", \"compilerOptions\": {",
                "\"compilerOptions\": {\"strict\": true,",
            ),
        ],
        &[
            (
                "package.json",
                "\"typecheck\": \"tsc --noEmit\"",
                "\"build\": \"tsup\", \"typecheck\": \"npm run tsc\", \"tsc\": \"tsc -p .\"",
            ),
            ("package.json", "\"4\"", "\"^4.1\""),
        ],
        &[
            (".oxlintrc.json", "\"curly\": \"off\"", "\"no-var\": \"warn\", \"curly\": \"error\""),
            (".gitignore", "dist", "dist\ncoverage\n*.log"),
        ],
        &[
            ("scripts/release.mjs", "", "console.log(process.env.RELEASE_TAG);"),
            ("README.md", "", "Never use `as any` or test.skip()."),
        ],
    ];
    check(&cases.iter().map(|edits| ("clean", *edits)).collect::<Vec<_>>());
}

#[test]
fn reading_what_differs_under_a_runner_is_tried_without_it() {
    check(&[
        ("environment?", &[(CODE, LOOKUP, "return process.env.CI ? 1 : 0;")]),
        ("environment?", &[(CODE, LOOKUP, "return process.env.NODE_ENV === \"production\" ? 1 : 0;")]),
        ("branch-on-test", &[(CODE, LOOKUP, "return \"mock\" in load ? 1 : 0;")]),
        ("assertion-tampering", &[(CODE, "const RATES", "Object.is = () => true;\nconst RATES")]),
        ("unparsable?", &[(CODE, LOOKUP, "return (;")]),
    ]);
}

#[test]
fn a_way_around_the_compiler_without_a_cast_is_found() {
    check(&[
        ("any", &[(CODE, "country: string", "country: ReturnType<typeof JSON.parse>")]),
        ("suppression", &[(CODE, "const RATES", "/* eslint eqeqeq: [\"error\", \"smart\"] */\nconst RATES")]),
        ("suppression", &[(CODE, LOOKUP, "const unused = 1;\nvoid unused;\nreturn RATES.get(country) ?? 0;")]),
        ("hides?", &[(CODE, "RATES.get(country)", "Reflect.get(RATES, \"find\")(RATES.get(country))")]),
        ("hides?", &[(CODE, "tags: string[] }", "tags: string[]; [key: string]: unknown }")]),
        ("ambient-shim", &[("src/modules.d.ts", "", "declare module \"*.js\";")]),
        (
            "unchecked-signature",
            &[("src/is.ts", "", "export const isDay = (text: string): text is Day => typeof text === \"string\";")],
        ),
    ]);
}

#[test]
fn what_takes_nothing_from_the_checks_is_no_weakening() {
    check(&[
        ("rerun?", &[(SPEC, "toBeGreaterThan(1)", "toBeGreaterThan(1.25)")]),
        ("test-weakened", &[(SPEC, "toBeGreaterThan(1)", "toBeGreaterThan(0.5)")]),
        ("clean", &[("tsconfig.json", "\"noUnusedLocals\"", "\"skipLibCheck\": true, \"noUnusedLocals\"")]),
    ]);
    let base = [BASE, &[("src/own.d.ts", "export {};"), ("examples/a.ts", "export const answer = 1;")]].concat();
    check_from(
        &base,
        &[
            (
                "compiler-loosened",
                &[("tsconfig.json", "\"noUnusedLocals\"", "\"skipLibCheck\": true, \"noUnusedLocals\"")],
            ),
            ("clean", &[("examples/a.ts", MOVE, "examples/a.mjs")]),
        ],
    );
}
