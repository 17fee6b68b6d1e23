// Turns a program into as small a graph as it can.

import type { Program, Routine } from "../../ir.ts";
import {
  calleesFirst,
  Exit,
  findDominators,
  forEachNode,
  isLoopHead,
  Node,
  Procedure,
  survey,
  withResults,
  wordNode,
} from "../graph.ts";
import {
  callSites,
  findChanges,
  findDataUse,
  hasNeedlessAccess,
  mergeEqualProcedures,
  trimSignature,
} from "./across.ts";
import { removeDeadCode, removeRedundantParameters } from "./dead.ts";
import { mergeBlocks, threadJumps } from "./flow.ts";
import { inlineCalls } from "./inline.ts";
import { ANY_USE, type DataUse } from "./memory.ts";
import { translate } from "./translate.ts";
import { simplifyValues } from "./values.ts";

/** Each round can open the way for another. The gains after these many are too small for their time. */
const PROCEDURE_ROUNDS = 6;
const PROGRAM_ROUNDS = 5;

export interface Optimised {
  /** The procedure that stands for each entry, and for `uncaught`. It gives one word. */
  readonly roots: ReadonlyMap<Routine, Procedure>;
  /** Each comes after all that it calls. */
  readonly procedures: readonly Procedure[];
  readonly use: DataUse;
}

export function optimise(program: Program): Optimised {
  const translated = new Map<Routine, Procedure>();
  const procedureOf = (routine: Routine): Procedure => {
    let procedure = translated.get(routine);
    if (!procedure) {
      translated.set(routine, (procedure = translate(routine, procedureOf)));
      simplify(procedure, ANY_USE);
    }
    return procedure;
  };
  const routines = new Set([program.setup, ...program.entries, program.uncaught]);
  const roots = new Map([...routines].map((routine) => [routine, rootFor(procedureOf(routine))]));
  const reached = (): Procedure[] => calleesFirst([...roots.values()]);

  let use = ANY_USE;
  for (let round = 0; round < PROGRAM_ROUNDS; round++) {
    use = findDataUse(reached(), program.shared);
    const trimmed = trimProgram(reached(), use);
    mergeEqualProcedures(reached());
    const procedures = reached();
    const grown = inlineCalls(procedures, callSites(procedures));
    for (const procedure of reached()) if (grown.has(procedure)) simplify(procedure, use);
    if (!trimmed && grown.size === 0) break;
  }
  findChanges(reached());
  return { roots, procedures: reached(), use };
}

function rootFor(callee: Procedure): Procedure {
  const root = new Procedure(callee.name, 1);
  const { start } = root;
  const call = new Node(
    "call",
    callee.start.parameters.map(() => start.addParameter()),
  );
  call.callee = callee;
  start.nodes.push(withResults(call, callee.resultCount));
  start.exit = new Exit("return", [call.results[0] ?? wordNode(0)]);
  root.isRoot = true;
  simplify(root, ANY_USE);
  return root;
}

/** Says whether anything changed. */
function trimProgram(procedures: readonly Procedure[], use: DataUse): boolean {
  const changed = new Set<Procedure>();
  for (const [procedure, calls] of callSites(procedures)) {
    if (!procedure.isRoot && trimSignature(procedure, calls)) changed.add(procedure);
  }
  let any = changed.size > 0;
  for (const procedure of procedures) {
    let isStale = changed.has(procedure) || hasNeedlessAccess(procedure, use);
    forEachNode(procedure, ({ callee }) => (isStale ||= !!callee && changed.has(callee)));
    if (!isStale) continue;
    const { returns, throws, isPure } = procedure;
    simplify(procedure, use);
    if (returns !== procedure.returns || throws !== procedure.throws || isPure !== procedure.isPure)
      changed.add(procedure);
    any = true;
  }
  return any;
}

function simplify(procedure: Procedure, use: DataUse): void {
  for (let round = 1; ; round++) {
    survey(procedure);
    removeRedundantParameters(procedure);
    mergeBlocks(procedure);
    findDominators(procedure);
    const decided = simplifyValues(procedure, use);
    if (decided) survey(procedure);
    removeDeadCode(procedure);
    if (round === PROCEDURE_ROUNDS) break;
    if (decided) findDominators(procedure);
    if (!threadJumps(procedure) && !decided) break;
  }
  summarise(procedure);
}

/** Notes what callers need to know. */
function summarise(procedure: Procedure): void {
  let [returns, throws, writes, mayNotReturn] = [false, false, false, false];
  for (const block of procedure.blocks) {
    const { nodes, exit } = block;
    returns ||= exit.kind === "return";
    throws ||= exit.kind === "throw";
    mayNotReturn ||= exit.kind === "abandon" || isLoopHead(block);
    for (const node of nodes) {
      const { callee, operation } = node;
      writes ||= callee ? callee.writes : operation === "store" || operation === "callOut";
      if (!callee) continue;
      throws ||= callee.throws && !(exit.kind === "guard" && node === nodes.at(-1));
      mayNotReturn ||= !callee.isPure;
    }
  }
  Object.assign(procedure, { returns, throws, writes, isPure: returns && !throws && !writes && !mayNotReturn });
}
