// A choice between two small constants needs fewer branches than it is written with, and often none.

import { type Item, plain } from "../code.ts";
import * as thumb from "../instructions.ts";
import type { Run } from "./write.ts";

const [EQUAL, NOT_EQUAL, CARRY, NO_CARRY] = (["eq", "ne", "hs", "lo"] as const).map(thumb.conditionCode);

interface WithByte {
  readonly register: number;
  readonly value: number;
}

function operandsOf(item: Item | undefined, name: keyof typeof thumb.WITH_BYTE): WithByte | undefined {
  if (item?.kind !== "plain" || (item.value & 0xf800) !== thumb.WITH_BYTE[name]) return undefined;
  return { register: (item.value >> 8) & 7, value: item.value & 0xff };
}

/** Nothing after two paths have met needs the flags from before they parted. */
export function simplifyChoice(run: Run): void {
  if (run.ending !== "branch") return;
  const [taken, passed] = run.next as [Run, Run];
  const [yes, no] = [taken, passed].map(({ steps, ending }) =>
    steps.length === 1 && ending === "jump" ? operandsOf(steps[0], "movs") : undefined,
  );
  if (!yes || yes.register !== no?.register || taken.next[0] !== passed.next[0]) return;
  const { register } = yes;
  const { steps, owner } = run;
  const compared = operandsOf(steps.at(-1), "cmp");
  const add = (code: number): unknown => steps.push(Object.assign(plain(code), { owner }));

  let condition = run.operand;
  const isBit = yes.value + no.value === 1;
  if (isBit && compared?.value === 0 && (condition === EQUAL || condition === NOT_EQUAL)) {
    steps.pop();
    add(thumb.addSmall(register, compared.register, -1));
    condition = condition === EQUAL ? NO_CARRY! : CARRY!;
  }
  if (isBit && (condition === CARRY || condition === NO_CARRY)) {
    // It gives 0 with a carry, and -1 without.
    add(thumb.twoRegisters("sbcs", register, register));
    const isCarry = (condition === CARRY) === (yes.value === 1);
    add(isCarry ? thumb.withByte("adds", register, 1) : thumb.twoRegisters("negs", register, register));
    Object.assign(run, { ending: "jump", operand: 0, next: [taken.next[0]] });
  } else if (compared && compared.register !== register) {
    steps.splice(-1, 0, Object.assign(plain(taken.steps[0]!.value), { owner }));
    run.next = [taken.next[0]!, passed];
  }
}
