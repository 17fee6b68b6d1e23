// The routines in assembly language that compiled code calls. Only those that it reaches are linked.

import { Label, labelItem, type Section } from "../code.ts";
import { ARITHMETIC } from "./arithmetic.ts";
import { assemble } from "./assembler.ts";
import { CONVERSIONS } from "./conversions.ts";
import { UNPACKED } from "./unpacked.ts";

/** Most operands that are constant have a low word of 0. These entries take a right operand by its high word alone. */
const withShortOperand = (name: string): string => `
            movs  r2, #0
            b     ${name}`;

const { subtract, add, multiply, divide, remainder, sqrt, compare, divideWords } = ARITHMETIC;
const { fromFloat32, toFloat32, ...conversions } = CONVERSIONS;

/** In the order in which they are linked, which keeps branches short and lets some run on into the next. */
const ROUTINES = {
  subtractShort: withShortOperand("subtract"),
  subtract,
  addShort: withShortOperand("add"),
  add,
  pack: UNPACKED.pack,
  multiplyShort: withShortOperand("multiply"),
  multiply,
  divideShort: withShortOperand("divide"),
  divide,
  remainder,
  sqrt,
  fromFloat32,
  toFloat32,
  unpackBoth: UNPACKED.unpackBoth,
  unpack: UNPACKED.unpack,
  normalise: UNPACKED.normalise,
  shiftDown: UNPACKED.shiftDown,
  compareWithZero: `
            movs  r3, #0
            b     compareShort`,
  compareWithItself: `
            movs  r2, r0
            movs  r3, r1
            b     compare`,
  compareShort: withShortOperand("compare"),
  compare,
  ...conversions,
  divideWords,
};

export type HelperName = keyof typeof ROUTINES;

/** The registers of a helper's parameters, where they are not the first few. */
export const parametersOf = (helper: HelperName, count: number): number[] =>
  helper.endsWith("Short") ? [0, 1, 3] : [0, 1, 2, 3].slice(0, count);

const CLOBBERS: Partial<Record<HelperName, number>> = {
  compare: 0b0000,
  compareShort: 0b0100,
  compareWithZero: 0b1100,
  compareWithItself: 0b1100,
  fromInt32: 0b0111,
  fromUint32: 0b0111,
};

/** The set of low registers that a helper changes. */
export const clobbersOf = (helper: HelperName): number => CLOBBERS[helper] ?? 0b1111;

export class Library {
  private readonly labels = new Map<string, Label>();

  label(name: string): Label {
    let label = this.labels.get(name);
    if (!label) this.labels.set(name, (label = new Label()));
    return label;
  }

  /** Assembles a text, which starts at the label of its name. */
  section(name: string, text: string): Section {
    const items = assemble(text, (label) => this.label(label.startsWith(".") ? name + label : label));
    return { name, items: [labelItem(this.label(name)), ...items] };
  }

  /** The routines whose labels have been asked for, and those that they need. */
  sections(): Section[] {
    const texts = Object.entries(ROUTINES);
    const sections = new Map<string, Section>();
    const isWanted = ([name, text]: [string, string]): boolean =>
      !sections.has(name) &&
      [name, ...(text.match(/(?<=^ *)\w+(?=:)/gm) ?? [])].some((label) => this.labels.has(label));
    for (let wanted; (wanted = texts.filter(isWanted)).length > 0;) {
      for (const [name, text] of wanted) sections.set(name, this.section(name, text));
    }
    return texts.flatMap(([name]) => sections.get(name) ?? []);
  }
}
