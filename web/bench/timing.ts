/** Timing that the benchmarks share. */

export function time(work: () => void): number {
  const began = performance.now();
  work();
  return performance.now() - began;
}

export function median(times: readonly number[]): number {
  return times.toSorted((a, b) => a - b)[times.length >> 1] ?? Number.NaN;
}
