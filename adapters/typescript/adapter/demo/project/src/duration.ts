const MINUTES_IN = new Map([
  ["h", 60],
  ["m", 1],
]);

/** The minutes in a text such as "1h 30m". */
export function parseDuration(text: string): number {
  let minutes = 0;
  for (const part of text.trim().split(/\s+/)) {
    const factor = MINUTES_IN.get(part.slice(-1));
    if (factor === undefined) throw new Error(`unknown unit in "${part}"`);
    minutes += Number(part.slice(0, -1)) * factor;
  }
  return minutes;
}
