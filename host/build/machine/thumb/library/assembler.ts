// Reads ARM's unified syntax, as far as the library uses it. A label that starts with a dot is local to its text.

import { call, forRegister, Item, type Label, labelItem, plain } from "../code.ts";
import * as thumb from "../instructions.ts";

const NAMED_REGISTERS: Partial<Record<string, number>> = { ip: thumb.IP, sp: thumb.SP, lr: thumb.LR, pc: thumb.PC };

const register = (name: string): number => NAMED_REGISTERS[name] ?? Number(name.slice(1));

function registerSet(names: readonly string[]): number {
  let set = 0;
  for (const name of names) {
    const [first, last = first] = name.split("-").map(register);
    for (let each = first!; each <= last!; each++) set |= 1 << each;
  }
  return set;
}

const isIn = <Table extends object>(table: Table, name: string): name is string & keyof Table => name in table;

function encode(name: string, operands: readonly string[]): number {
  const last = operands.at(-1)!;
  const [d, n = d, m] = operands.filter((operand) => !operand.startsWith("#")).map(register) as [number, ...number[]];
  if (name === "push" || name === "pop") return thumb[name](registerSet(operands));
  if (name === "bx" || name === "blx") return thumb[name](d);
  if (last.startsWith("#")) {
    const value = Number(last.slice(1));
    if (d === thumb.SP) return thumb.addToStack(name === "sub" ? -value : value);
    if (isIn(thumb.WITH_OFFSET, name)) return thumb.withOffset(name, d, n, value);
    if (isIn(thumb.SHIFTS, name)) return thumb.shift(name, d, n, value);
    if (d !== n) return thumb.addSmall(d, n, name === "subs" ? -value : value);
    if (isIn(thumb.WITH_BYTE, name)) return thumb.withByte(name, d, value);
  } else if (isIn(thumb.THREE_REGISTERS, name)) {
    return m === undefined ? thumb.threeRegisters(name, d, d, n) : thumb.threeRegisters(name, d, n, m);
  } else if (isIn(thumb.TWO_REGISTERS, name)) return thumb.twoRegisters(name, d, n);
  else if (isIn(thumb.ANY_REGISTERS, name)) return thumb.anyRegisters(name, d, n);
  throw new SyntaxError(`no such instruction: ${name} ${operands.join(", ")}`);
}

/** Besides `ldr r, =number`, it has `adr r, label` for a label at any distance. */
export function assemble(text: string, labelOf: (name: string) => Label): Item[] {
  const items: Item[] = [];
  for (const line of text.replace(/;.*/g, "").split("\n")) {
    const words = line.match(/[^\s,[\]{}]+/g) ?? ([] as string[]);
    if (words[0]?.endsWith(":")) items.push(labelItem(labelOf(words.shift()!.slice(0, -1))));
    const [name, ...operands] = words;
    if (!name) continue;
    const [first, second] = operands as [string, string?];
    const condition = name === "b" ? thumb.ALWAYS : thumb.CONDITIONS.findIndex((suffix) => name === `b${suffix}`);
    if (condition >= 0) items.push(new Item("branch", condition, labelOf(first)));
    else if (name === "bl") items.push(call(labelOf(first)));
    else if (name === "adr") items.push(forRegister("address", register(first), 0, labelOf(second!)));
    else if (second?.startsWith("=")) items.push(forRegister("literal", register(first), Number(second.slice(1)) | 0));
    else items.push(plain(encode(name, operands)));
  }
  return items;
}
