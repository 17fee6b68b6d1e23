import { describe } from "vitest";
import {
  bool,
  combine,
  debounce,
  delay,
  f64,
  filter,
  Generator,
  map,
  oneOf,
  processor,
  queue,
  record,
  sampleAndHold,
  throttle,
  Timer,
  Transducer,
  u32,
  u8,
  watchdog,
} from "chipdevs";
import { testCases } from "../support/worked-cases.ts";

describe("timers", () =>
  testCases({
    "a generator counts up to its limit": {
      block: Generator,
      params: { every: 0.1, after: 5, count: 3 },
      sends: {
        out: [
          [5, 0],
          [5.1, 1],
          [5.2, 2],
        ],
      },
    },
    "a generator keeps its beat while it is enabled, and sends the tick on which it stops": {
      block: Generator,
      params: { every: 10, enabled: false },
      given: {
        enabled: [
          [3, true],
          [8, true],
          [23, false],
          [50, false, true],
          [55, false],
        ],
      },
      sends: {
        out: [
          [3, 0],
          [13, 1],
          [23, 2],
          [50, 3],
        ],
      },
    },
    "a timer restarts, expires and is cancelled": {
      block: Timer,
      params: { duration: 10 },
      given: {
        start: [
          [1, true],
          [5, false, true],
          [15, true],
          [20, true],
          [40, false],
        ],
        cancel: [[20, true]],
      },
      sends: {
        expired: [[15, true]],
        running: [
          [1, true],
          [15, false],
          [15, true],
          [20, false],
        ],
      },
    },
    "a timer that does not restart keeps its first deadline": {
      block: Timer,
      params: { duration: 10, restarts: false },
      given: {
        start: [
          [1, true],
          [5, true],
        ],
      },
      sends: { expired: [[11, true]] },
    },
  }));

describe("queues", () =>
  testCases({
    "a delay keeps the order, and counts what it has no room for": {
      block: delay(u8),
      params: { by: 10, capacity: 3 },
      given: {
        in: [
          [0.1, 1, 2],
          [4, 3, 4, 5],
          [10.1, 6],
          [14, 7],
        ],
      },
      sends: {
        out: [
          [10.1, 1],
          [10.1, 2],
          [14, 3],
          [20.1, 6],
          [24, 7],
        ],
        dropped: [[4, 2]],
      },
    },
    "a queue waits for its server, and drops the newest": {
      block: queue(u8),
      params: { capacity: 2 },
      given: {
        in: [
          [1, 0, 2, 3, 4],
          [5, 5],
        ],
        done: [
          [5, true],
          [6, false],
          [7, true],
          [8, true],
          [9, true],
        ],
      },
      sends: {
        out: [
          [1, 0],
          [5, 2],
          [7, 3],
          [8, 5],
        ],
        length: [
          [1, 2],
          [7, 1],
          [8, 0],
        ],
        dropped: [[1, 1]],
      },
    },
    "a queue can drop the oldest": {
      block: queue(record({ id: u8 })),
      params: { capacity: 1, drops: "oldest" },
      given: {
        in: [
          [1, { id: 1 }, { id: 2 }],
          [2, { id: 3 }],
        ],
        done: [[5, true]],
      },
      sends: {
        out: [
          [1, { id: 1 }],
          [5, { id: 3 }],
        ],
        dropped: [[2, 1]],
      },
    },
    "a processor drops what comes while it works, and takes what comes as it finishes": {
      block: processor(u32),
      params: { duration: 10 },
      given: {
        in: [
          [1, 0, 2],
          [4, 3],
          [11, 4],
        ],
      },
      sends: {
        out: [
          [11, 0],
          [21, 4],
        ],
        done: [
          [11, true],
          [21, true],
        ],
        dropped: [
          [1, 1],
          [4, 2],
        ],
      },
    },
    "a transducer reports each period by itself": {
      block: Transducer,
      params: { every: 5000, capacity: 2 },
      given: {
        arrived: [
          [0, 1, 2],
          [100, 3],
          [6000, 4],
        ],
        solved: [
          [400, 2, 1],
          [700, 3],
          [6000, 4],
        ],
      },
      sends: {
        report: [
          [5000, { arrived: 3, solved: 3, forgotten: 1, throughput: 0.6, turnaround: 500 }],
          [10_000, { arrived: 1, solved: 1, forgotten: 0, throughput: 0.2, turnaround: 0 }],
        ],
      },
    },
  }));

describe("gates", () =>
  testCases({
    "debounce passes only what holds": {
      block: debounce(bool),
      params: { duration: 10 },
      given: {
        in: [
          [0, false],
          [5, false],
          [20, true],
          [25, false],
          [40, true],
          [45, false, true],
          [55, false],
        ],
      },
      sends: {
        out: [
          [10, false],
          [55, true],
          [65, false],
        ],
      },
    },
    "sample and hold takes a value that comes with the trigger": {
      block: sampleAndHold(f64),
      given: {
        in: [
          [2, 0],
          [4, 7, NaN],
        ],
        sample: [
          [1, true],
          [3, true],
          [4, true],
          [5, false],
          [6, true, true],
        ],
      },
      sends: {
        out: [
          [3, 0],
          [4, 7],
          [6, 7],
        ],
      },
    },
    "a throttle passes the first at once and the latest afterwards": {
      block: throttle(oneOf("a", "b", "c")),
      params: { every: 10 },
      given: {
        in: [
          [1, "a"],
          [2, "c"],
          [3, "c", "b"],
          [11, "a"],
          [31, "c"],
          [50, "b"],
        ],
      },
      sends: {
        out: [
          [1, "a"],
          [11, "b"],
          [21, "a"],
          [31, "c"],
          [50, "b"],
        ],
      },
    },
    "a watchdog notices a source that never starts, stops, or sends only NaN": {
      block: watchdog(f64),
      params: { timeout: 10 },
      given: {
        in: [
          [15, 1],
          [20, 1],
          [25, NaN],
          [35, NaN],
          [40, 1],
        ],
      },
      sends: {
        stale: [
          [10, true],
          [15, false],
          [30, true],
          [40, false],
          [50, true],
        ],
      },
    },
  }));

const limit = 20;

describe("functions", () =>
  testCases({
    "map converts every message of a bag, in order": {
      block: map(f64, u8, (value) => value * 2),
      given: {
        in: [
          [1, 0, 2.3, 500],
          [1, 4],
          [2, 5],
        ],
      },
      sends: {
        out: [
          [1, 0],
          [1, 4],
          [1, 255],
          [1, 8],
          [2, 10],
        ],
      },
    },
    "filter passes what it accepts": {
      block: filter(f64, (value) => value < limit),
      given: {
        in: [
          [1, 30],
          [2, 1, NaN, 2],
        ],
      },
      sends: {
        out: [
          [2, 1],
          [2, 2],
        ],
      },
    },
    "combine waits for every input, and answers simultaneous ones once": {
      block: combine({ celsius: f64, open: bool }, bool, ({ celsius, open }) => !open && celsius < limit),
      given: {
        celsius: [
          [1, 0],
          [3, 30, 10],
          [4, 25],
        ],
        open: [
          [2, true],
          [3, false],
        ],
      },
      sends: {
        out: [
          [2, false],
          [3, true],
          [4, false],
        ],
      },
    },
  }));
