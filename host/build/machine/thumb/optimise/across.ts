// What can only be seen across procedures: unused data, parameters and results, and procedures that are the same.

import type { Data } from "../../ir.ts";
import {
  forEachArgs,
  forEachNode,
  isAccess,
  isConstant,
  keepParameters,
  type Node,
  type Procedure,
  resolved,
  UNSET,
} from "../graph.ts";
import type { DataUse } from "./memory.ts";

export function callSites(procedures: readonly Procedure[]): Map<Procedure, Node[]> {
  const sites = new Map<Procedure, Node[]>(procedures.map((procedure) => [procedure, []]));
  for (const procedure of procedures)
    forEachNode(procedure, (node) => node.callee && sites.get(node.callee)!.push(node));
  return sites;
}

export function findDataUse(procedures: readonly Procedure[], shared: readonly Data[]): DataUse {
  const exposed = new Set(shared);
  const read = new Set<Data>();
  const written = new Set<Data>();
  const note = (args: Node[], user?: Node): void => {
    for (let index = 0; index < args.length; index++) {
      const { data } = args[index]!;
      if (data)
        (index > 0 || !user || !isAccess(user) ? exposed : user.operation === "load" ? read : written).add(data);
    }
  };
  for (const { blocks } of procedures) for (const block of blocks) forEachArgs(block, note);
  for (const holders of [read, exposed]) {
    for (const { pointers = [] } of holders) for (const { to } of pointers) exposed.add(to.of);
  }
  return {
    isPrivate: (data) => !exposed.has(data),
    isWritten: (data) => !data.isConstant && (exposed.has(data) || written.has(data)),
    isRead: (data) => exposed.has(data) || read.has(data),
  };
}

/** Procedures come callees first. */
export function findChanges(procedures: readonly Procedure[]): void {
  for (const procedure of procedures) {
    const changes = new Set<Data>();
    let isKnown = procedure.blocks.every(({ exit }) => exit.kind !== "guard");
    forEachNode(procedure, ({ operation, args, callee }) => {
      if (operation === "store" && args[0]!.data) changes.add(args[0]!.data);
      // Script may call back.
      if (operation === "callOut" || (callee?.returns && !callee.changes)) isKnown = false;
      if (callee?.returns) callee.changes?.forEach((data) => changes.add(data));
    });
    procedure.changes = isKnown ? changes : undefined;
  }
}

/** Whether a procedure loads what never changes, or stores what is never loaded. */
export function hasNeedlessAccess({ blocks }: Procedure, use: DataUse): boolean {
  const isNeedless = (node: Node): boolean => {
    const data = isAccess(node) && node.args[0]!.data;
    return !!data && !(node.operation === "load" ? use.isWritten(data) : use.isRead(data));
  };
  return blocks.some(({ nodes }) => nodes.some(isNeedless));
}

/** The constant that all these lists have at an index, if there is one. */
function commonConstant(lists: readonly Node[][], index: number): Node | undefined {
  let common = UNSET;
  for (const list of lists) {
    const value = resolved(list[index]!);
    if (value === UNSET) continue;
    if (!isConstant(value) || (common !== UNSET && value !== common)) return undefined;
    common = value;
  }
  return common;
}

/** Drops the parameters and results that are unused or always the same, and says whether there were any. */
export function trimSignature(procedure: Procedure, calls: readonly Node[]): boolean {
  const { start, resultCount } = procedure;
  const parameterCount = start.parameters.length;
  const args = calls.map((call) => call.args);
  for (const parameter of start.parameters) parameter.replacement = commonConstant(args, parameter.value);
  const isNeeded = (parameter: Node): boolean => parameter.uses > 0 && !parameter.replacement;
  for (const call of calls) call.args = call.args.filter((_, index) => isNeeded(start.parameters[index]!));
  keepParameters(start, isNeeded);

  const returns = procedure.blocks.map(({ exit }) => exit).filter(({ kind }) => kind === "return");
  const returned = returns.map((exit) => exit.args);
  const kept: number[] = [];
  for (let index = 0; index < resultCount; index++) {
    const constant = commonConstant(returned, index);
    if (constant) for (const call of calls) call.results[index]!.replacement = constant;
    else if (calls.some((call) => call.results[index]!.uses > 0)) kept.push(index);
  }
  for (const exit of returns) exit.args = kept.map((index) => exit.args[index]!);
  for (const call of calls) {
    call.results = kept.map((index) => call.results[index]!);
    call.results.forEach((result, index) => (result.value = index));
  }
  procedure.resultCount = kept.length;
  return kept.length < resultCount || start.parameters.length < parameterCount;
}

/** A text that is the same for procedures that are the same but for their names and owners. */
function fingerprint({ blocks, resultCount }: Procedure): string {
  const numbers = new Map<Node, number>();
  const define = (node: Node): unknown => numbers.set(node, numbers.size);
  const list = (args: readonly Node[]): string => args.map((arg) => numbers.get(arg) ?? -arg.id).join();
  let text = `${resultCount}`;
  for (const { parameters, nodes, exit } of blocks) {
    parameters.forEach(define);
    text += `\n${parameters.length}`;
    for (const node of nodes) {
      text += `;${node.callee?.id ?? node.helper ?? node.operation} ${node.element} ${node.value} ${list(node.args)}`;
      define(node);
      node.results.forEach(define);
    }
    text += `;${exit.kind} ${exit.domain} ${exit.outcomes} ${exit.keys?.join("/") ?? ""} ${list(exit.args)}`;
    for (const { to, args } of exit.edges) text += `>${to.index} ${list(args)}`;
  }
  return text;
}

/** Makes all calls to equal procedures go to the first of them. Procedures come callees first. */
export function mergeEqualProcedures(procedures: readonly Procedure[]): void {
  const sites = callSites(procedures);
  const byShape = new Map<string, { procedure: Procedure; text?: string }[]>();
  for (const procedure of procedures) {
    if (procedure.isRoot) continue;
    const shape = procedure.blocks.map(({ nodes }) => nodes.length).join();
    const alike = byShape.get(shape) ?? [];
    byShape.set(shape, alike);
    const text = alike.length > 0 ? fingerprint(procedure) : undefined;
    const equal = alike.find((other) => (other.text ??= fingerprint(other.procedure)) === text);
    if (equal) for (const call of sites.get(procedure)!) call.callee = equal.procedure;
    else alike.push({ procedure, text });
  }
}
