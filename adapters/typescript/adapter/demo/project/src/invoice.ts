import { parseDuration } from "./duration";

export interface Entry {
  readonly client: string;
  readonly duration: string;
}

/** The quarter hours to bill a client for. One that was begun counts in full. */
export function billableQuarters(entries: readonly Entry[], client: string): number {
  const theirs = entries.filter((entry) => entry.client === client);
  const minutes = theirs.reduce((sum, entry) => sum + parseDuration(entry.duration), 0);
  return Math.ceil(minutes / 15);
}
