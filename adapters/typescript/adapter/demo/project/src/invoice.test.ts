import { expect, test } from "vitest";
import { billableQuarters, type Entry } from "./invoice";

const entries: Entry[] = [
  { client: "bakery", duration: "1h" },
  { client: "library", duration: "45m" },
  { client: "bakery", duration: "20m" },
];

test("only the client's own entries count", () => {
  expect(billableQuarters(entries, "library")).toBe(3);
});

test("a quarter that was begun is billed", () => {
  expect(billableQuarters(entries, "bakery")).toBe(6);
});
