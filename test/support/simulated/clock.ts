import { SimulatedClock } from "../../../host/support/clocks/simulated-clock.ts";

/** A clock that moves only when told to. */
export class TestClock extends SimulatedClock {
  override time = 1000;

  /** Lets time pass until a promise settles. */
  async await<Value>(promise: Promise<Value>, seconds = 60): Promise<Value> {
    let done = false;
    const finish = () => (done = true);
    promise.then(finish, finish);
    await this.pass(seconds, () => done);
    if (!done) throw new Error(`still waiting after ${seconds} s`);
    return promise;
  }
}

/** Numbers from 0 up to 1, the same for the same seed. */
export function seededRandom(seed: number) {
  let state = (Math.abs(seed) % 2147483646) + 1;
  const next = () => (state = (state * 48271) % 2147483647) / 2147483647;
  for (let round = 0; round < 3; round++) next();
  return next;
}
