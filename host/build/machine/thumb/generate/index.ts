// From a procedure's graph to its code.

import { Item, Label, labelItem, type Section } from "../code.ts";
import type { Procedure } from "../graph.ts";
import * as thumb from "../instructions.ts";
import { allocate, numberSlots } from "./allocate.ts";
import { arrange } from "./arrange.ts";
import { SCRATCH_REGISTERS, type Signatures, usualPositions } from "./convention.ts";
import { Frame } from "./frame.ts";
import { Lifetimes } from "./lifetimes.ts";
import type { Step } from "./machine.ts";
import { type Run, Writer } from "./write.ts";

/** A routine with more instructions than this may need `bl` to jump within itself. */
const MOST_WITHOUT_LINK = 200;

/** Its callees must have their signatures. It gets its own. */
export function generate(procedure: Procedure, signatures: Signatures): Section {
  const frame = new Frame();
  const lifetimes = new Lifetimes(procedure, signatures);
  const occupied = allocate(procedure, lifetimes, (index) => frame.slot("incoming", index));
  const { runs, machine } = new Writer(procedure, lifetimes, occupied, frame, signatures);

  const results = usualPositions(procedure.resultCount);
  const spare = SCRATCH_REGISTERS & ~((1 << Math.min(4, results.length)) - 1);
  const tailCalls = runs.filter(endsInCall);
  const last = new Set(tailCalls.map(({ steps }) => steps.at(-1)));
  const length = runs.reduce((sum, { steps, next }) => sum + steps.length + next.length, 0);
  const needsLink =
    length > MOST_WITHOUT_LINK || runs.some(({ steps }) => steps.some((step) => changesLink(step) && !last.has(step)));
  const [localWords, written] = [numberSlots(lifetimes), procedure.returns && !procedure.isRoot ? machine.written : 0];
  frame.close(localWords, written, spare, needsLink);

  for (const run of runs) {
    const items = run.steps.flatMap((step) => frame.resolve(step));
    if (run.ending === "return") {
      if (frame.isEmpty && tailCalls.includes(run)) items.at(-1)!.kind = "tailCall";
      else items.push(...frame.epilogue().map((item) => Object.assign(item, { owner: run.owner })));
      run.ending = "stop";
    }
    run.steps = items;
  }
  const body = arrange(runs as Run[]);
  const prologue = frame
    .prologue()
    .map((item) => Object.assign(item, { owner: body.find(({ kind }) => kind !== "label")?.owner }));

  const label = new Label();
  signatures.ofProcedures.set(procedure, {
    label,
    parameters: usualPositions(procedure.start.parameters.length),
    results,
    clobbers: (machine.written | frame.padding) & SCRATCH_REGISTERS,
    callsOut: frame.callsOut,
  });
  return { name: procedure.name, items: [labelItem(label), ...prologue, ...body], savesLink: !frame.isEmpty };
}

const changesLink = (step: Step): boolean =>
  step instanceof Item &&
  (step.kind === "call" ||
    (step.kind === "plain" && (thumb.movesLink(step.value) || thumb.isCallByRegister(step.value))));

function endsInCall({ ending, steps }: Run<Step>): boolean {
  const last = steps.at(-1);
  return ending === "return" && last?.kind === "call" && !last.usesFrame;
}
