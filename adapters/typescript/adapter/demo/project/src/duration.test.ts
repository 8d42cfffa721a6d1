import { expect, test } from "vitest";
import { parseDuration } from "./duration";

test("hours and minutes add up", () => {
  expect(parseDuration("1h 30m")).toBe(90);
});

test("an unknown unit is an error", () => {
  expect(() => parseDuration("2d")).toThrow("unknown unit");
});
