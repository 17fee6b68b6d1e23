const ROUNDS = 3;

/** Writes milliseconds into `figures`, under a common prefix. */
export class Stopwatch {
  constructor(
    private readonly figures: Record<string, number>,
    private readonly prefix = "",
  ) {}

  /** The best of a few rounds. Each calls `lap` when the wait is over, and may then tidy up. */
  async best(door: string, round: (lap: () => void) => Promise<unknown>): Promise<void> {
    const times: number[] = [];
    for (let count = 0; count < ROUNDS; count++) {
      const start = performance.now();
      await round(() => times.push(performance.now() - start));
    }
    this.figures[`${this.prefix}${door}Ms`] = Math.min(...times);
  }

  async once<Result>(door: string, action: () => Result): Promise<Awaited<Result>> {
    const start = performance.now();
    const result = await action();
    this.figures[`${this.prefix}${door}Ms`] = performance.now() - start;
    return result;
  }
}
