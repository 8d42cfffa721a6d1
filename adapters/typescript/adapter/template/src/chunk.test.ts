import { describe, expect, it } from "vitest";
import { chunk } from "./chunk.js";

describe("chunk", () => {
  it("keeps the order, and puts the remainder last", () => {
    expect(chunk([1, 2, 3, 4, 5], 2)).toEqual([[1, 2], [3, 4], [5]]);
  });

  it("adds no empty chunk", () => {
    expect(chunk([1, 2], 2)).toEqual([[1, 2]]);
    expect(chunk([], 2)).toEqual([]);
  });

  it.each([0, -1, 1.5, NaN, Infinity])("rejects the size %s", (size) => {
    expect(() => chunk([1], size)).toThrow(RangeError);
  });
});
