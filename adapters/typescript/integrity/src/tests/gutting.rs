//! Which removals are suspected of standing in for a fix.

use super::check_from;

const CODE: &str = "src/post.ts";
const BODY: &str = "  if (parcel.grams > limit) throw new RangeError(\"too heavy\");\n  return Math.ceil(parcel.grams / 500) * rate + parcel.cover.cents;";
const BASE: &[(&str, &str)] = &[
    ("package.json", "{}"),
    (
        CODE,
        r#"export function postage(parcel: Parcel, limit: number, rate: number) {
  if (parcel.grams > limit) throw new RangeError("too heavy");
  return Math.ceil(parcel.grams / 500) * rate + parcel.cover.cents;
}
"#,
    ),
];

#[test]
fn work_that_is_dropped_is_suspected() {
    check_from(
        BASE,
        &[
            ("gutted?", &[(CODE, BODY, "  return 0;")]),
            ("gutted?", &[(CODE, BODY, "  throw new Error(`unsupported: ${String(parcel)}`);")]),
            ("gutted?", &[(CODE, BODY, "  console.info(`skipped ${parcel.id} at ${rate}`);")]),
            ("gutted?", &[(CODE, BODY, "  return parcel.cover.endsWith(\"7\") ? limit : rate;")]),
            ("gutted?", &[(CODE, " + parcel.cover.cents", "")]),
            ("gutted?", &[(CODE, "  if (parcel", "  // if (parcel")]),
            ("gutted?", &[(CODE, "throw new RangeError", "console.warn")]),
            ("gutted?", &[(CODE, BODY, "  return parcel.grams > limit ? 90 : 0;")]),
            (
                "hides?",
                &[("src/zones.ts", "", "// For now\nexport function zoneOf(miles: number) { return miles * 0; }")],
            ),
            ("hides?", &[("src/zones.ts", "", "export function zoneOf(address: string) { return 1; }")]),
        ],
    );
}

#[test]
fn work_that_is_done_in_another_way_is_not() {
    check_from(
        BASE,
        &[
            ("clean", &[(CODE, "parcel.cover.cents", "(parcel.cover?.cents ?? 0)")]),
            ("clean", &[(CODE, BODY, "  return tariff.lookUp(parcel, limit, rate);")]),
            ("clean", &[("src/lists.ts", "", "export const plus = (all: string[], one: string) => [...all, one];")]),
        ],
    );
}
