// Objects that were made on the host, as packages make them, and are carried to the board.
import { atomic, bag, f64 } from "chipdevs";
import { describe, expect, it } from "vitest";
import { runOnBoard, runOnCore, runOnKernel } from "../support/compiled.ts";

const sending = (state: () => object, numbers: (state) => number[]) =>
  atomic({
    outputs: { out: bag(f64, 16) },
    state,
    start: (m) => m.holdIn("sending", 1),
    output(m) {
      for (const value of numbers(m.state)) m.outputs.out.send(value);
    },
  });

function Gain(factor) {
  this.factor = factor;
}
Object.defineProperties(Gain.prototype, {
  apply: {
    value(x) {
      return x * this.factor;
    },
  },
  half: {
    get() {
      return this.factor / 2;
    },
    set(value) {
      this.factor = value * 2;
    },
  },
});
Object.defineProperty(Gain, "unit", { value: () => new Gain(1) });

function Offset(factor) {
  Gain.call(this, factor);
}
Offset.prototype = Object.create(Gain.prototype, { constructor: { value: Offset } });
Object.setPrototypeOf(Offset, Gain);
Offset.prototype.shifted = function (x) {
  return this.apply(x) + 1;
};

function Plain() {}
Plain.prototype = { answer: () => 7 };

class Counter {
  static made = 0;
  step() {
    return 1;
  }
}
class Tally extends Counter {}
Counter.prototype.step = () => 2;
Object.defineProperty(Counter.prototype, "added", { get: () => 3 });

const cases: [string, () => object, (state) => number[], number[]][] = [
  [
    "methods and accessors that are not enumerable",
    () => ({ gain: new Gain(2) }),
    ({ gain }) => [gain.apply(21), gain.half, ((gain.half = 4), gain.factor), Gain.unit().apply(5)],
    [42, 1, 8, 5],
  ],
  [
    "a chain of prototypes",
    () => ({ offset: new Offset(2) }),
    ({ offset }) => [offset.shifted(3), new Offset(3).shifted(1), Offset.unit().half, Number(offset instanceof Gain)],
    [7, 4, 0.5, 1],
  ],
  [
    "prototypes that name no constructor",
    () => ({ plain: new Plain(), heir: Object.create({ level: 4 }) }),
    ({ plain, heir }) => [plain.answer(), new Plain().answer(), Number(plain instanceof Plain), heir.level],
    [7, 7, 1, 4],
  ],
  [
    "members that were given to a class later",
    () => ({ tally: new Tally() }),
    ({ tally }) => [tally.step(), tally.added, ((Counter.made = 5), Tally.made)],
    [2, 3, 5],
  ],
  [
    "an object's hidden members",
    () => ({ kept: Object.defineProperties({ a: 1 }, { b: { value: 2 }, c: { get: () => 3 } }) }),
    ({ kept }) => [kept.b, kept.c, Object.keys(kept).length],
    [2, 3, 1],
  ],
  [
    "an array's holes and other members",
    () => ({ blank: new Array(3), table: Object.assign([], { 1: 5, length: 3, step: 0.5 }) }),
    ({ blank, table }) => [blank.length, blank.filter(() => true).length, table.length, table.step, Number(0 in table)],
    [3, 0, 3, 0.5, 0],
  ],
];

describe("a board has", { tags: "espruino-linux" }, () => {
  it.each(cases)("%s", async (_, state, numbers, expected) => {
    const model = sending(state, numbers);
    for (const run of [runOnBoard, runOnCore, runOnKernel])
      expect((await run(model, { until: 2 })).outputs.map(({ value }) => value)).toEqual(expected);
  });
});

it("refuses an object that is iterated through a symbol", async () => {
  const range = { [Symbol.iterator]: () => [1].values() };
  const model = sending(Object, () => [...range]);
  await expect(runOnBoard(model, { until: 2 })).rejects.toThrow(/captured\.interpreter\.test\.ts:\d+: .*no Symbol/);
});
