/** A clock that moves only when told to, and lets promises settle after each timer. */
export class SimulatedClock {
  time = 1000;
  /** Latest first. */
  private readonly timers = [];

  now = () => this.time;

  setTimer = (action, milliseconds) => {
    const timer = { at: this.time + Math.max(milliseconds, 1e-3) / 1000, action };
    let place = this.timers.length;
    while (place > 0 && this.timers[place - 1].at <= timer.at) place--;
    this.timers.splice(place, 0, timer);
    return timer;
  };

  clearTimer = (timer) => {
    const place = this.timers.lastIndexOf(timer);
    if (place >= 0) this.timers.splice(place, 1);
  };

  async pass(seconds, done = () => false) {
    const end = this.time + seconds;
    for (await settled(); !done(); await settled()) {
      if (!(this.timers.at(-1)?.at <= end)) return void (this.time = end);
      const { at, action } = this.timers.pop();
      this.time = at;
      action();
    }
  }

  /** Lets time pass until a promise settles. */
  async await(promise, seconds = 60) {
    let done = false;
    const finish = () => (done = true);
    promise.then(finish, finish);
    await this.pass(seconds, () => done);
    if (!done) throw new Error(`still waiting after ${seconds} s`);
    return promise;
  }
}

const settled = () => new Promise((resolve) => setImmediate(resolve));

/** Numbers from 0 up to 1, the same for the same seed. */
export function seededRandom(seed) {
  let state = (Math.abs(seed) % 2147483646) + 1;
  const next = () => (state = (state * 48271) % 2147483647) / 2147483647;
  for (let round = 0; round < 3; round++) next();
  return next;
}
