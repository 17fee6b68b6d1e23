// Handlers of random statements that machine code can type: integers near the edges of a word, doubles, booleans,
// values that may be missing, records and arrays. Ranges, narrowing and loops are where a compiler goes wrong.
import { runInThisContext } from "node:vm";
import { atomic, bag, f64 } from "chipdevs";
import { Writer } from "../language/random-programs.ts";

const GRAMMAR: Record<string, string[]> = {
  literal:
    "0 1 2 3 7 31 32 255 256 (-1) (-5) 65536 1073741824 2147483647 (-2147483648) 4294967295 0.5 (-2.5) 1e21".split(" "),
  place: ["a", "b", "c", "s.i", "s.j", "s.x", "s.point.x"],
  number: [
    ...Array(5).fill(["<literal>", "<place>"]).flat(),
    ..."+ - * % / & | ^ << >> >>> + - *".split(" ").map((operator) => `(<number> ${operator} <number>)`),
    ..."- ~ +".split(" ").map((operator) => `(${operator} <number>)`),
    ..."floor ceil round trunc abs sign fround".split(" ").map((name) => `Math.${name}(<number>)`),
    ..."min max imul".split(" ").map((name) => `Math.${name}(<number>, <number>)`),
    ...[
      "(<number> & 7)",
      "((<number> & 255) / 3 | 0)",
      "((<number> & 63) % 5)",
      "(+<test>)",
      "(<place>++)",
      "(--<place>)",
    ],
    ...["(<test> ? <number> : <number>)", "(<maybe> ?? <number>)", "(<number> || <number>)", "(<number> && <number>)"],
    ...["(<maybe> * 1)", "(<maybe> | 0)", "s.list.length", "s.list.indexOf(<number>)", "twice(<number>)", "<point>.x"],
  ],
  maybe: [
    ...["o", "s.o", "s.list[<index>]", "s.bytes[<index>]", "s.words[<index>]", "s.floats[<index>]", "TABLE[<index>]"],
    ...[
      "s.list.at(<index>)",
      "s.list.pop()",
      "s.list.shift()",
      "(<test> ? <number> : undefined)",
      "(<test> ? null : <number>)",
    ],
    ...["s.last?.y", "<point>.z", "s.list.find((item) => item > a)"],
  ],
  index: ["(<number> & 3)", "(<number> & 7)", "<number>", "1", "(<number> % 3)"],
  point: [
    "s.point",
    "({ x: <number>, y: <number> })",
    "(<test> ? { x: 1, y: <number> } : { z: <number>, x: <number> })",
  ],
  test: [
    ...["f", "s.f", "f", "s.f", "(!<number>)", "(!<maybe>)", "(<test> && <test>)", "(<test> || <test>)"],
    ..."< <= > >= === !==".split(" ").flatMap((op) => [`(<number> ${op} <number>)`, `(<place> ${op} <literal>)`]),
    ...[
      "(<maybe> === <maybe>)",
      "(<maybe> == null)",
      "(<maybe> < <number>)",
      "(typeof o === 'number')",
      "(s.mode === 'on')",
    ],
    ...["Number.isInteger(<number>)", "isFinite(<maybe>)", "Number.isNaN(<maybe>)", "s.list.includes(<number>)"],
  ],
  statement: [
    "a++;",
    ...Array(3).fill(["<place> = <number>;", "note(<number>);"]).flat(),
    ..."+= -= *= |= >>>= %=".split(" ").map((operator) => `<place> ${operator} <number>;`),
    ...[
      "o = <maybe>;",
      "s.o = <maybe>;",
      "f = <test>;",
      "s.f = <test>;",
      "s.mode = <test> ? 'on' : 'off';",
      "[a, b] = [b, a];",
    ],
    ...[
      "s.bytes[<index>] = <number>;",
      "s.words[<index>] = <number>;",
      "s.floats[<index>] = <number>;",
      "note(<maybe> ?? -9);",
    ],
    ...[
      "if (s.list.length < 9) s.list.push(<number>);",
      "s.list.splice(<index>, 1);",
      "s.last = <test> ? null : { y: <number> };",
    ],
    ...[
      "if (<test>) { <statement> <statement> } else { <statement> }",
      "if (o !== undefined && o !== null) { a = o; <statement> }",
    ],
    ...["for (let k = 0; k < 3; k++) { <statement> if (<test>) continue; <place> += k; if (<test>) break; }"],
    ...[
      "for (const item of TABLE) { <place> *= item; <statement> }",
      "{ let k = 4; do { <statement> } while (--k > 1 && <test>); }",
    ],
    ...["switch (<index>) { case 0: <statement> case 1: <statement> break; default: <statement> }"],
  ],
};

const DEEPEST = 4;

export function randomCode(seed: number) {
  const writer = new Writer(seed);
  const expand = (text: string, depth: number): string =>
    text.replace(/<(\w+)>/g, (_, kind) => {
      const choices = GRAMMAR[kind]!;
      const simple = choices.filter((choice) => !/<(number|test|maybe|point|index|statement)>/.test(choice));
      return expand(writer.pick(depth < DEEPEST ? choices : simple), depth + 1);
    });
  const source = `(atomic, outputs) => {
    const TABLE = [3, -1, 40000], twice = (value) => value + value;
    return atomic({
      outputs,
      state: () => ({ i: 1, j: -3, x: 0.25, f: false, o: undefined, mode: "on", list: [], point: { x: 2, y: 5 }, last: null,
        bytes: new Uint8Array(4), words: new Int32Array(4), floats: new Float32Array(4), notes: [] }),
      start: (m) => m.holdIn("working", 1),
      output(m) { for (const value of m.state.notes) m.outputs.out.send(value); },
      internal(m) {
        const s = m.state;
        // The second number shows the sign of a zero.
        const note = (value) => { if (s.notes.length < 100) { s.notes.push(value); s.notes.push(1 / value); } };
        let a = ${expand("<literal>", 0)}, b = s.i & 15, c = m.now, f = true, o = s.o;
        s.notes.length = 0;
        ${expand("<statement>\n".repeat(10), 0)}
        note(a); note(b); note(c); note(+f); note(o ?? -9);
        m.holdIn("working", 1);
      },
    });
  }`;
  return { source, create: () => runInThisContext(source, `random-${seed}.js`)(atomic, { out: bag(f64, 100) }) };
}
