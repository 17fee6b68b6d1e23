// Puts a routine's runs in a row, with few jumps between them, and with endings that are the same written once.

import { forRegister, isBarrier, Item, jump, keyOf, labelItem, plain, usualSize } from "../code.ts";
import * as thumb from "../instructions.ts";
import { simplifyChoice } from "./choices.ts";
import { Run } from "./write.ts";

const ROUNDS = 4;

export function arrange(all: Run[]): Item[] {
  let runs = shortcut(all);
  runs.forEach(simplifyChoice);
  runs = shortcut(runs);
  for (let round = 0; round < ROUNDS && mergeTails(runs); round++) runs = shortcut(runs);
  return itemsOf(ordered(runs));
}

/** Leads past the runs that only jump, joins those that can only follow each other, and drops what is left over. */
function shortcut(runs: readonly Run[]): Run[] {
  const beyond = (run: Run): Run => {
    for (let hops = 0; run.ending === "jump" && run.steps.length === 0 && hops < runs.length; hops++)
      run = run.next[0]!;
    return run;
  };
  const entries = new Map([[runs[0]!, 2]]);
  for (const [run] of entries) {
    run.next = run.next.map(beyond);
    if (run.ending === "branch" && run.next[0] === run.next[1])
      Object.assign(run, { ending: "jump", next: [run.next[0]] });
    for (const next of run.next) entries.set(next, (entries.get(next) ?? 0) + 1);
  }
  for (const run of runs) {
    while (entries.has(run) && run.ending === "jump" && entries.get(run.next[0]!) === 1) {
      const only = run.next[0]!;
      const { ending, operand, next, owner } = only;
      Object.assign(run, { steps: run.steps.concat(only.steps), ending, operand, next, owner });
      entries.delete(only);
    }
  }
  return runs.filter((run) => entries.has(run));
}

/** Makes runs that end alike and lead to the same places share that ending. Says whether any did. */
function mergeTails(runs: Run[]): boolean {
  const groups = new Map<string, Run[]>();
  for (const run of runs) {
    if (run.ending === "landing") continue;
    const key = `${run.ending} ${run.operand} ${run.next.map(({ label }) => label.id).join()}`;
    if (groups.has(key)) groups.get(key)!.push(run);
    else groups.set(key, [run]);
  }
  const tails = new Map<Run, Run[]>();
  for (const group of groups.values()) if (group.length > 1) share(group, tails);
  const merged = runs.splice(0).flatMap((run) => [run, ...(tails.get(run) ?? [])]);
  for (const run of merged) runs.push(run);
  return tails.size > 0;
}

/** `tails` gets the new runs, by the run that each is to come after. */
function share(group: readonly Run[], tails: Map<Run, Run[]>): void {
  const byLast = new Map<number | undefined, Run[]>();
  for (const run of group) {
    const key = run.steps.length > 0 ? keyOf(run.steps.at(-1)!) : undefined;
    if (byLast.has(key)) byLast.get(key)!.push(run);
    else byLast.set(key, [run]);
  }
  for (const [key, alike] of byLast) {
    const last = alike.at(-1)!;
    if (alike.length < 2 || (key === undefined && last.ending === "jump")) continue;
    let length = 0;
    const isCommon = ({ steps }: Run): boolean =>
      steps.length > length && keyOf(steps.at(-1 - length)!) === keyOf(last.steps.at(-1 - length)!);
    while (last.steps.length > length && alike.every(isCommon)) length++;

    const tail = Object.assign(new Run(), {
      ending: last.ending,
      operand: last.operand,
      next: last.next,
      owner: last.owner,
    });
    tail.steps = last.steps.slice(last.steps.length - length);
    for (const run of alike) {
      run.steps.length -= length;
      Object.assign(run, { ending: "jump", operand: 0, next: [tail] });
    }
    tails.set(last, [tail, ...(tails.get(last) ?? [])]);
    share(alike, tails);
  }
}

/** Chains the runs so that as many as possible go straight on to the next. */
function ordered(runs: readonly Run[]): Run[] {
  const after = new Map<Run, Run>();
  const followers = new Set([runs[0]!]);
  /** For the run at either end of a chain, the one at the other. */
  const otherEnd = new Map<Run, Run>();
  const link = (run: Run, next: Run): void => {
    const [head, tail] = [otherEnd.get(run) ?? run, otherEnd.get(next) ?? next];
    if (after.has(run) || followers.has(next) || head === next) return;
    after.set(run, next);
    followers.add(next);
    otherEnd.set(head, tail).set(tail, head);
  };
  const entries = new Map<Run, number>();
  for (const run of runs) for (const next of run.next) entries.set(next, (entries.get(next) ?? 0) + 1);
  const indices = new Map(runs.map((run, index) => [run, index]));
  const choices = (run: Run): Run[] => {
    if (run.ending === "landing") return [run.next[1]!];
    return run.ending === "table" ? [] : run.next.toSorted((a, b) => indices.get(a)! - indices.get(b)!);
  };
  // A run with one way in is no use to any other, so those are taken first.
  for (const run of runs) for (const next of choices(run)) if (entries.get(next) === 1) link(run, next);
  for (const run of runs.toReversed())
    for (const next of choices(run)) if (indices.get(next)! > indices.get(run)!) link(run, next);
  for (const run of runs) for (const next of choices(run)) link(run, next);

  const order: Run[] = [];
  for (const head of runs) {
    if (head !== runs[0] && followers.has(head)) continue;
    for (let run: Run | undefined = head; run; run = after.get(run)) order.push(run);
  }
  return order;
}

function itemsOf(runs: readonly Run[]): Item[] {
  const items: Item[] = [];
  runs.forEach((run, index) => {
    const { ending, operand, next, owner } = run;
    const add = (item: Item): unknown => items.push(Object.assign(item, { owner }));
    const goTo = (target: Run): void => {
      if (target === runs[index + 1]) return;
      const [only, ...rest] = target.steps;
      const isAsShort =
        only && rest.length === 0 && target.ending === "stop" && only.kind === "plain" && usualSize(only) === 2;
      add(isAsShort ? plain(only.value) : jump(target.label));
    };
    items.push(labelItem(run.label));
    for (const step of run.steps) items.push(step);
    if (ending === "jump") goTo(next[0]!);
    else if (ending === "table")
      add(Object.assign(forRegister("table", operand), { targets: next.map(({ label }) => label) }));
    else if (ending === "stop") {
      // Nothing may run off its end, even where it cannot be reached.
      if (run.steps.length === 0 || !isBarrier(run.steps.at(-1)!)) add(plain(thumb.bx(thumb.LR)));
    } else {
      const isTurned = ending === "branch" && next[0] === runs[index + 1];
      add(
        new Item(
          ending as "branch" | "landing",
          isTurned ? thumb.opposite(operand) : operand,
          next[isTurned ? 1 : 0]!.label,
        ),
      );
      goTo(next[isTurned ? 0 : 1]!);
    }
  });
  const wanted = new Set(
    items.flatMap(({ kind, target, targets }) => (kind === "label" ? [] : (targets ?? target ?? []))),
  );
  return items.filter(({ kind, target }) => kind !== "label" || wanted.has(target!));
}
