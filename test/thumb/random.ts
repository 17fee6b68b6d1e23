// Seeded numbers, and programs made of them.

import * as ir from "../../host/build/machine/ir.ts";
import { OUTSIDE } from "./core.ts";

const { addressOf, double, variable, word } = ir;

export class Random {
  constructor(private state: number) {}

  word() {
    let mixed = (this.state = (this.state + 0x9e3779b9) | 0);
    mixed = Math.imul(mixed ^ (mixed >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return mixed ^ (mixed >>> 15);
  }

  below = (limit: number) => (this.word() >>> 0) % limit;
  oneIn = (count: number) => this.below(count) === 0;
  pick = <Item>(items: readonly Item[]) => items[this.below(items.length)];
  list = <Item>(length: number, make: (index: number) => Item) => Array.from({ length }, (_, index) => make(index));
}

export const routine = (name: string, start: ir.Block, parameters: ir.Variable[] = [], results: ir.Width[] = []) => ({
  name,
  parameters,
  results,
  start,
});

export const returning = (instructions: ir.Instruction[], ...values: ir.Operand[]): ir.Block => ({
  instructions,
  exit: { kind: "return", values },
});

const WORDS = [
  0, 0, 1, 1, 2, 3, 7, 8, 31, 100, 255, 256, 1000, 0xffff, -1, -2, -8, -200, -256, 0x7fffffff, -0x80000000,
];
const DOUBLES = [0, -0, 1, -1, 2, 0.5, 0.1, 2.5, -7.5, 1000, 3e9, 1e300, 5e-324, Infinity, -Infinity, NaN];
const SIZES = { int8: 1, uint8: 1, int16: 2, uint16: 2, word: 4, double: 8 };
const RECORD = 240;

export interface Shape {
  routines: number;
  statements: number;
  variables: number;
  parameters: number;
}

/** What each `callOut` passes first says which of these it passes next. */
export const CALL_OUTS: ir.Width[][] = [
  [],
  ["word", "word"],
  ["double"],
  ["word", "word", "word"],
  ["word", "double", "word", "double"],
];

export function randomProgram(random: Random, shape: Shape) {
  const { below, oneIn, pick, list } = random;
  const bytes = (size: number) => Uint8Array.from(list(size, () => (oneIn(3) ? below(256) : 0)));
  const data = (name: string, size: number, more = {}): ir.Data => ({ name, size, initial: bytes(size), ...more });
  const statics = list(pick([3, 30, 150]), (index) => data(`static ${index}`, pick([8, 8, 8, 16, 64])));
  const tables = list(3, (index) => data(`table ${index}`, pick([8, 64, 300]), { isConstant: true }));
  const pattern = bytes(RECORD);
  const records = list(3, (index) => data(`record ${index}`, RECORD, { initial: pattern.with(below(RECORD), 9) }));
  const pointers = [...records, records[0], tables[0]].map((of, index) => ({ at: 4 * index, to: addressOf(of) }));
  const directory: ir.Data = { name: "directory", size: 20, pointers };
  const log: ir.Data = { name: "log", size: 8 };
  const routines: ir.Routine[] = [];
  const anyWidth = (): ir.Width => (oneIn(3) ? "double" : "word");

  /** But for an entry, a routine's first parameter points to a record. */
  function randomRoutine(name: string, isEntry: boolean): ir.Routine {
    const self = variable("word");
    const widths = isEntry ? list(3, () => "word" as const) : list(below(shape.parameters + 1), anyWidth);
    const parameters = widths.map(variable);
    const results = isEntry ? list(below(2), () => "word" as const) : list(below(shape.parameters + 1), anyWidth);
    const start = returning([]);
    const variables = [...parameters];
    let block = start;
    let handler: ir.Block | undefined;
    let budget = 1 + below(shape.statements);
    let calls = 3;

    const emit = (instruction: ir.Instruction) => block.instructions.push(instruction);
    const fresh = (): ir.Block => ({ instructions: [], exit: { kind: "unreachable" }, handler, owner: name });
    const end = (exit: ir.Exit, next = fresh()) => ([block.exit, block] = [exit, next]);
    const constant = (width: ir.Width) => (width === "word" ? word(pick(WORDS)) : double(pick(DOUBLES)));
    const some = (width: ir.Width) => pick(variables.filter((each) => each.width === width));
    const operand = (width: ir.Width): ir.Operand => (oneIn(4) ? undefined : some(width)) ?? constant(width);
    const binary = (operator, left: ir.Operand, right: ir.Operand, to = variable(left.width)) => (
      emit({ kind: "binary", to, operator, left, right }),
      to
    );
    const unary = (operator, width: ir.Width, from: ir.Operand, to = variable(width)) => (
      emit({ kind: "unary", to, operator, operand: from }),
      to
    );
    const load = (element: ir.Element, base: ir.Operand, offset: number) => {
      const to = variable(element === "double" ? "double" : "word");
      return (emit({ kind: "load", to, element, base, offset }), to);
    };
    const masked = (mask: number) => binary("&", expression("word", 1), word(mask));
    const record = () =>
      oneIn(2) ? addressOf(pick(records)) : load("word", binary("+", addressOf(directory), masked(12)), 0);

    function place(width: ir.Width, isRead: boolean): [ir.Element, ir.Operand, number] {
      const element =
        width === "double" ? width : pick(["word", "word", "word", "int8", "uint8", "int16", "uint16"] as const);
      const step = Math.min(4, SIZES[element]);
      const within = (size: number) => step * below(oneIn(2) ? 1 : (size - SIZES[element]) / step + 1);
      if (oneIn(3)) return [element, self, within(RECORD)];
      if (isRead && oneIn(20)) return [element, load("word", addressOf(directory), 16), 0];
      const of = pick(isRead && oneIn(5) ? tables : statics);
      if (of.size < 64 || oneIn(2)) return [element, addressOf(of), within(of.size)];
      return [element, binary("+", oneIn(4) ? self : addressOf(of), masked(32 - step)), within(32)];
    }

    function expression(width: ir.Width, depth = 3): ir.Operand {
      if (depth === 0 || oneIn(3)) return operand(width);
      const inner = (of = width) => expression(of, depth - 1);
      if (oneIn(3)) return load(...place(width, true));
      if (width === "double") {
        if (oneIn(2)) return binary(pick(["+", "-", "*", "/", "+", "-", "*", "%"]), inner(), inner());
        if (oneIn(2)) return unary(pick(["fromInt32", "fromInt32", "fromUint32", "fromFloat32"]), width, inner("word"));
        if (oneIn(2)) return unary(pick(["negate", "abs", "floor", "ceil", "trunc", "sqrt"]), width, inner());
        const to = variable(width);
        return (emit({ kind: "pair", to, low: inner("word"), high: inner("word") }), to);
      }
      if (oneIn(5)) return unary(pick(["toInt32", "toInt32", "toFloat32", "low", "high"]), width, inner("double"));
      if (oneIn(5)) return binary(pick(["<<", ">>", ">>>"]), inner(), oneIn(2) ? word(below(32)) : masked(31));
      if (oneIn(10))
        return binary(
          pick(["/", "%"]),
          masked(0x7fffffff),
          binary("+", masked(pick([0, 7, 0xfffff])), word(pick([1, 4]))),
        );
      if (oneIn(6)) {
        const to = variable(width);
        choose(...[1, 0].map((value) => () => emit({ kind: "move", to, from: word(value) })));
        return to;
      }
      return binary(pick(["+", "+", "-", "*", "&", "|", "^"]), inner(), inner());
    }

    function choose(...arms: (() => unknown)[]) {
      const width = anyWidth();
      const [starts, join] = [arms.map(fresh), fresh()];
      if (arms.length > 2) {
        const cases = new Map(list(16, (key) => [key, starts[key] ?? pick(starts)] as const));
        end({ kind: "switch", on: masked(15), cases });
      } else {
        const comparison = pick(["===", "!==", "<", "<=", ">", ">=", ...(width === "word" ? ["below"] : [])]);
        const [left, right] = [expression(width, 2), expression(width, 1)];
        end({ kind: "branch", comparison, left, right, yes: starts[0], no: starts[1] } as ir.Exit);
      }
      arms.forEach((arm, index) => {
        block = starts[index];
        arm();
        end({ kind: "jump", to: join }, join);
      });
    }

    /** Adds a value to a checksum, so that it matters. */
    function observe(value: ir.Operand) {
      const halves = value.width === "word" ? [value] : ["low", "high"].map((half) => unary(half, "word", value));
      const sum = halves.reduce(
        (sum, half) => binary("+", binary("*", sum, word(31)), half),
        load("word", addressOf(log), 0),
      );
      emit({ kind: "store", element: "word", base: addressOf(log), offset: 0, value: sum });
    }

    const leave = () => end({ kind: "return", values: results.map((width) => expression(width, 1)) });
    const assignable = (width: ir.Width) => some(width) ?? variable(width);
    const body = (depth: number) => () => list(below(4), () => statement(depth + 1));

    function statement(depth: number) {
      if (budget-- <= 0) return;
      const width = anyWidth();
      const kind = below(depth > 3 ? 10 : 18);
      if (kind < 4) emit({ kind: "move", from: expression(width), to: assignable(width) });
      else if (kind < 6) {
        const [element, base, offset] = place(width, false);
        emit({ kind: "store", element, base, offset, value: expression(width) });
      } else if (kind < 7) observe(expression(width));
      else if (kind < 9 && routines.length > 0 && calls-- > 0) {
        const callee = pick(routines);
        const args = [
          oneIn(2) ? self : record(),
          ...callee.parameters.slice(1).map((each) => expression(each.width, 1)),
        ];
        const to = callee.results.map(variable);
        emit({ kind: "call", callee, args, to });
        for (const from of to) if (!oneIn(4)) emit({ kind: "move", from, to: assignable(from.width) });
      } else if (kind < 10) {
        const form = below(CALL_OUTS.length);
        const args = [word(form), ...CALL_OUTS[form].map((each) => expression(each, 1))];
        emit({ kind: "callOut", target: word(OUTSIDE), args, to: oneIn(2) ? [assignable(width)] : [] });
      } else if (kind < 13) choose(body(depth), body(depth));
      else if (kind < 14) choose(...list(3 + below(6), () => body(depth + 1)));
      else if (kind < 15) {
        const [count, head, inside, after] = [variable("word"), fresh(), fresh(), fresh()];
        emit({ kind: "move", to: count, from: word(0) });
        end({ kind: "jump", to: head }, head);
        end({ kind: "branch", comparison: "<", left: count, right: word(below(4)), yes: inside, no: after }, inside);
        body(depth)();
        binary("+", count, word(1), count);
        end({ kind: "jump", to: head }, after);
      } else if (kind < 16) {
        const [outer, caught, after] = [handler, fresh(), fresh()];
        handler = caught;
        const inside = fresh();
        end({ kind: "jump", to: inside }, inside);
        list(3, body(depth));
        handler = outer;
        end({ kind: "jump", to: after }, caught);
        body(depth)();
        end({ kind: "jump", to: after }, after);
      } else choose(oneIn(2) ? leave : () => end({ kind: oneIn(6) ? "abandon" : "throw" }), () => {});
    }

    if (isEntry) emit({ kind: "move", to: self, from: addressOf(records[0]) });
    for (const to of list(below(shape.variables), () => variable(anyWidth()))) {
      emit({ kind: "move", to, from: expression(to.width, 1) });
      variables.push(to);
    }
    while (budget > 0) statement(0);
    for (const each of variables) if (oneIn(2)) observe(each);
    if (!isEntry && oneIn(15)) end({ kind: "throw" });
    else leave();
    return routine(name, start, isEntry ? parameters : [self, ...parameters], results);
  }

  for (let index = 0; index < shape.routines; index++) routines.push(randomRoutine(`routine ${index}`, false));
  const entries = list(2, (index) => randomRoutine(`entry ${index}`, true));
  const count: ir.Instruction = { kind: "store", element: "word", base: addressOf(log), offset: 4, value: word(1) };
  const uncaught = routine("uncaught", {
    instructions: [count],
    exit: oneIn(3) ? { kind: "throw" } : returning([]).exit,
  });
  const shared = [log, ...[...records, ...statics].filter(() => oneIn(2))];
  return { entries, setup: randomRoutine("setup", true), uncaught, shared } satisfies ir.Program;
}
