//! The versions of the tools that the tests install: the newest, and older ones that users' projects pin.

/// A package, and its exact version.
pub type Pin = (&'static str, &'static str);

pub const TYPESCRIPT_5: Pin = ("typescript", "5.9.3");
pub const TYPESCRIPT_6: Pin = ("typescript", "6.0.3");
pub const TYPESCRIPT_7: Pin = ("typescript", "7.1.2");
/// It leaves the name `tsc` to another compiler.
pub const TYPESCRIPT_6_AS_A_LIBRARY: Pin = ("typescript", "npm:@typescript/typescript6@6.0.2");

pub const NODE_TYPES_22: Pin = ("@types/node", "22.19.1");
pub const NODE_TYPES_26: Pin = ("@types/node", "26.6.13");

pub const ESLINT_9: Pin = ("eslint", "9.39.5");
pub const ESLINT_10: Pin = ("eslint", "10.17.0");
/// It accepts TypeScript below 6.1 only.
pub const TYPESCRIPT_ESLINT: Pin = ("typescript-eslint", "8.80.0");
/// Move these two together: each oxlint names the oldest tsgolint that it accepts.
pub const OXLINT: Pin = ("oxlint", "1.100.0");
pub const TSGOLINT: Pin = ("oxlint-tsgolint", "7.1.2000");

pub const VITEST_3: Pin = ("vitest", "3.2.7");
pub const VITEST_4: Pin = ("vitest", "4.1.10");
pub const VITEST_5: Pin = ("vitest", "5.1.2");
pub const JEST: Pin = ("jest", "30.5.2");
/// Lets Jest load TypeScript.
pub const SWC_JEST: Pin = ("@swc/jest", "0.2.39");

/// What the tests' project has, unless a test chooses otherwise. They start several times sooner than the older ones.
pub const USUAL_TOOLS: &[Pin] = &[NODE_TYPES_26, OXLINT, TYPESCRIPT_7, VITEST_5];
pub const OLDER_TOOLS: &[Pin] = &[NODE_TYPES_22, ESLINT_9, TYPESCRIPT_6, TYPESCRIPT_ESLINT, VITEST_4];
