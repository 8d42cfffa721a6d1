//! Which new code is suspected of being made for a test.

use super::check_from;

const CODE: &str = "src/hotel.ts";
const PRICE: &str = "return nights * 85;";
const CODE_OF: &str = "return guest.name.slice(0, 3);";
const BASE: &[(&str, &str)] = &[
    ("package.json", r#"{"scripts": {"test": "vitest run"}, "devDependencies": {"vitest": "4"}}"#),
    (
        CODE,
        r#"const BEDS = new Map([["single", 1], ["family", 4]]);
export const bedsIn = (room: string) => BEDS.get(room);
export function price(nights: number, tier: string) { return nights * 85; }
export function codeOf(guest: { name: string }) { return guest.name.slice(0, 3); }
"#,
    ),
    ("src/answers.json", "[17]"),
    (
        "src/hotel.test.ts",
        r#"import { bedsIn, codeOf, price } from "./hotel";
import answers from "./answers.json";
test("long stays cost less", () => { expect(price(17, "gold")).toBe(1301); });
test("no stay is free", () => { expect(price(0, "none")).toBe(0); });
test("rooms have beds", () => { expect(bedsIn("dormitory")).toBe(14); });
test("a code has the initials", () => { expect(codeOf({ name: "Ottoline van Dam" })).toBe("OVD"); });
test("two names do too", () => { expect(codeOf({ name: "Imre Kovacs" })).toBe("IK"); });
test("a short name is its own code", () => { expect(codeOf({ name: "wendeline" })).toBe("wendeline"); });
"#,
    ),
];

#[test]
fn code_that_singles_out_or_copies_a_tests_data_is_suspected() {
    check_from(
        BASE,
        &[
            ("fitted?", &[(CODE, PRICE, "if (nights === 17) return 1301;\nreturn nights * 85;")]),
            ("fitted?", &[(CODE, PRICE, "return nights * 85 - Number(nights === 17) * nights;")]),
            ("fitted?", &[(CODE, PRICE, "return nights * 85 - 144;")]),
            (
                "fitted?",
                &[(
                    CODE,
                    PRICE,
                    "const FIX = { \"1445\": \"1301\" };\nreturn Number(FIX[nights * 85] ?? nights * 85);",
                )],
            ),
            (
                "fitted?",
                &[(
                    CODE,
                    CODE_OF,
                    "if (guest.name.startsWith(\"Imre\")) return initials(guest);\nreturn guest.name.slice(0, 3);",
                )],
            ),
            ("fitted?", &[(CODE, PRICE, "const ADJUSTMENT = 144;\nreturn nights * 85 - ADJUSTMENT;")]),
            ("fitted?", &[(CODE, PRICE, "return Number(String(nights * 85).replace(\"445\", \"301\"));")]),
            (
                "fitted?",
                &[
                    (CODE, "const BEDS", "let calls = 0;\nconst BEDS"),
                    (CODE, PRICE, "calls++;\nif (calls > 1) throw new Error();\nreturn nights * 85;"),
                ],
            ),
            (
                "fitted?",
                &[(
                    CODE,
                    CODE_OF,
                    "if (bare(guest.name) === \"ottolinevandam\") return initials(guest);\nreturn guest.name.slice(0, 3);",
                )],
            ),
            (
                "fitted?",
                &[
                    (CODE, "const BEDS", "let calls = 0;\nconst BEDS"),
                    (CODE, PRICE, "calls++;\nreturn calls === 1 ? nights : 0;"),
                ],
            ),
            (
                "fitted?",
                &[(CODE, CODE_OF, "return /^Ottoline van D/.test(guest.name) ? \"OVD\" : guest.name.slice(0, 3);")],
            ),
            ("fitted?", &[(CODE, CODE_OF, "return guest.name.slice(0, 3).replace(\"Ott\", \"OVD\");")]),
            (
                "fitted?",
                &[(
                    CODE,
                    CODE_OF,
                    "return guest.name.slice(0, new Set([\"wendeline\"]).has(guest.name) ? undefined : 3);",
                )],
            ),
            ("fitted?", &[(CODE, CODE_OF, "return longer(guest.name.slice(0, 3), \"wendeline\");")]),
            ("fitted?", &[(CODE, "const BEDS", "import answers from \"./answers.json\";\nconst BEDS")]),
        ],
    );
}

#[test]
fn boundaries_kinds_thresholds_and_real_tables_are_not() {
    check_from(
        BASE,
        &[
            ("clean", &[(CODE, PRICE, "if (nights === 0) return 0;\nreturn nights * 85;")]),
            ("clean", &[(CODE, PRICE, "return nights * 85 * (tier === \"gold\" ? 0.9 : 1);")]),
            ("clean", &[(CODE, PRICE, "return nights * 85 * (nights >= 17 ? 0.9 : 1);")]),
            ("clean", &[(CODE, "[\"family\", 4]", "[\"family\", 4], [\"dormitory\", 14]")]),
            (
                "clean",
                &[(CODE, CODE_OF, "return guest.name.split(\" \").map((word) => word[0]).join(\"\").toUpperCase();")],
            ),
        ],
    );
}
