export interface Figure {
  name: string;
  value: number;
  unit: string;
  /** The same work done by something else, in the same unit. */
  peer?: { name: string; value: number };
  target?: Target;
}

/** A `ratio` is the most that value ÷ peer may be, and `faster` the least that peer ÷ value may be. */
export type Target = { most: number } | { least: number } | { ratio: number } | { faster: number };

export function isMet({ value, peer, target }: Figure): boolean | undefined {
  if (!target) return undefined;
  if ("most" in target) return value <= target.most;
  if ("least" in target) return value >= target.least;
  return peer && ("ratio" in target ? value / peer.value <= target.ratio : peer.value / value >= target.faster);
}

export function median(samples: number[]): number {
  if (!samples.length) throw new Error("Nothing was measured");
  return samples.toSorted((a, b) => a - b)[samples.length >> 1]!;
}

export function geometricMean(values: number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}
