/** Milliseconds. `Date.now` is too coarse to show a smaller change in the computer's clock. */
const SMALLEST_STEP = 5;

/** Gives the UTC of a run's model times. Both are in milliseconds. */
export class Calendar {
  private origin: number;

  /**
   * @param now The present model time.
   * @param date The UTC of model time 0, for a run that does not follow the computer's clock when that is set or slewed.
   */
  constructor(
    private readonly now: () => number,
    private readonly date?: number,
  ) {
    this.origin = date ?? Date.now();
  }

  utcAt(time = this.now()): number {
    const origin = this.date ?? Math.round(Date.now() - this.now());
    if (Math.abs(origin - this.origin) >= SMALLEST_STEP) this.origin = origin;
    return this.origin + time;
  }

  /** As ISO 8601. */
  textAt(time?: number): string {
    return new Date(this.utcAt(time)).toISOString();
  }
}
