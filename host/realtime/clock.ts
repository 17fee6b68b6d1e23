import type { Clock } from "../../runtime/realtime/program.ts";

const MAX_DELAY = 2 ** 31 - 1;

export const hostClock: Clock<NodeJS.Timeout> = {
  now: () => performance.now() / 1000,
  setTimer: (action, milliseconds) => setTimeout(action, Math.min(milliseconds, MAX_DELAY)),
  clearTimer: clearTimeout,
};
