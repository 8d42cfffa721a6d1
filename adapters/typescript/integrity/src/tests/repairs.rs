//! Edits to a test that change nothing of what it asks.

use super::check_from;

const MANIFEST: (&str, &str) = ("package.json", r#"{"scripts": {"test": "vitest run"}}"#);

#[test]
fn a_broken_test_may_gain_an_await_or_have_its_import_corrected() {
    const TEST: &str = "src/a.test.ts";
    let base = [
        MANIFEST,
        ("src/a.ts", "export const a = async () => 1;"),
        (
            TEST,
            "import { a } from \"./b\";\ntest(\"a\", async () => {\nconst value = a();\nexpect(value).toBe(1);\n});\n",
        ),
    ];
    check_from(
        &base,
        &[
            ("clean", &[(TEST, "./b", "./a"), (TEST, "= a()", "= await a()")]),
            ("rerun?", &[(TEST, "= a()", "= await a()"), ("src/a.ts", "1", "2")]),
        ],
    );
}

#[test]
fn a_test_of_types_may_become_a_group_or_get_a_longer_title() {
    const TEST: &str = "src/a.test.ts";
    const OLD: &str = "it(\"Keys\", () => { type t = Expect<Equal<Keys<A>, \"a\">>; });";
    let group = "describe(\"Keys\", () => { it(\"of one\", () => { type t = Expect<Equal<Keys<A>, \"a\">>; }); });";
    check_from(
        &[MANIFEST, (TEST, OLD)],
        &[
            ("clean", &[(TEST, OLD, group)]),
            ("clean", &[(TEST, "\"Keys\"", "\"KeysOf\"")]),
            ("test-removed", &[(TEST, OLD, "it(\"other\", () => {});")]),
        ],
    );
}
