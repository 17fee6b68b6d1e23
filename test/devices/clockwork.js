// Runs inside an interpreter: the virtual board's hardware on a clock that moves only from timer to timer.
/* global E, print */
import { installHardware } from "hardware";

const globals = globalThis;
const [timers, times, ids] = [[], [], []];
let now = 1000;
let timerCount = 0;

globals.E = E;
globals.getTime = () => now;
globals.setTimeout = (action, milliseconds, argument) => {
  timers.push(() => action(argument));
  times.push(now + Math.max(milliseconds, 0.01) / 1000);
  ids.push(++timerCount);
  return timerCount;
};
globals.clearTimeout = (id) => ids.includes(id) && takeTimer(ids.indexOf(id));

function takeTimer(place) {
  times.splice(place, 1);
  ids.splice(place, 1);
  return timers.splice(place, 1)[0];
}

globals.clockwork = {
  /** In milliseconds since the start. */
  log: (name, value, time = (now - 1000) * 1000) => print(JSON.stringify([time, name, value])),
  install: (bench) =>
    installHardware(globals, bench, ({ kind, id, value }) => kind === "effect" && globals.clockwork.log(id, value)),
  /** As if the processor were busy. */
  stall: (milliseconds) => (now += milliseconds / 1000),
  runUntil(milliseconds) {
    const end = 1000 + milliseconds / 1000;
    for (let next; (next = times.reduce((a, b) => (a < b ? a : b), Infinity)) <= end;) {
      now = Math.max(now, next);
      takeTimer(times.indexOf(next))();
    }
    now = Math.max(now, end);
  },
};
