import { expect, test } from "vitest";
import { compileToThumb } from "../../host/build/machine/thumb/index.ts";
import { Core } from "./core.ts";
import { Interpreter } from "./interpreter.ts";
import { CALL_OUTS, Random, randomProgram, type Shape } from "./random.ts";

/** Calls each entry a few times, and gives all that can be seen from outside. Some calls to C enter again. */
function observe(runner: Core | Interpreter, program: ReturnType<typeof randomProgram>, afterEach?: (entry) => void) {
  const random = new Random(1);
  const seen: unknown[] = [];
  let isInside = false;
  runner.onCallOut = ([form, ...words]) => {
    const count = CALL_OUTS[form].reduce((at, width) => at + (width === "double" ? 2 + (at % 2) : 1), 1) - 1;
    // Padding comes before the first double of the third form, and the second of the last.
    seen.push(words.slice(0, count).filter((_, index) => index !== [-1, -1, 0, -1, 4][form]));
    if (!isInside && random.oneIn(4)) {
      isInside = true;
      seen.push(runner.call(random.pick(program.entries), 1, 2, 3));
      isInside = false;
    }
    return [random.word(), random.word()];
  };
  for (const entry of [program.setup, ...program.entries, ...program.entries]) {
    seen.push(runner.call(entry, random.word(), random.below(4), random.below(300)));
    afterEach?.(entry);
  }
  for (const data of program.shared) {
    const [view, place] =
      runner instanceof Core ? [runner.block, runner.code.places.get(data)!] : [runner.memory, runner.placeOf(data)];
    seen.push(Buffer.from(view.buffer, view.byteOffset + place, data.size).toString("hex"));
  }
  return seen;
}

const SHAPES: [string, number, Shape][] = [
  ["tiny routines", 250, { routines: 4, statements: 4, variables: 3, parameters: 2 }],
  ["routines with loops, switches and handlers", 100, { routines: 6, statements: 25, variables: 8, parameters: 4 }],
  ["many parameters and results", 30, { routines: 5, statements: 15, variables: 20, parameters: 30 }],
  ["far branches and large frames", 3, { routines: 2, statements: 1500, variables: 600, parameters: 3 }],
];

test.each(SHAPES)(
  "random programs of %s do what the interpreter does",
  (_name, count, shape) => {
    for (let seed = 0; seed < count; seed++) {
      const program = randomProgram(new Random(seed), shape);
      const expected = observe(new Interpreter(program), program);
      const code = compileToThumb(program);
      const core = new Core(code);
      const checkStack = (entry) => {
        expect(core.deepest, `seed ${seed}`).toBeLessThanOrEqual(code.stack.get(entry)!.deepest);
        expect(core.atCallOut, `seed ${seed}`).toBeLessThanOrEqual(code.stack.get(entry)!.atCallOut);
      };
      expect(observe(core, program, checkStack), `seed ${seed}`).toEqual(expected);
      expect(code.spans.reduce((end, { start, size }) => (start === end ? end + size : NaN), 0)).toBe(
        code.bytes.length,
      );
    }
  },
  120_000,
);
