// What users' code names of Espruino's own. The checks of a board read this, as machine code has no text to read.
import { relative } from "node:path";
import type { Variable } from "eslint-scope";
import type * as ES from "estree";
import { isUsers } from "./linking/origins.ts";
import { analyzeScopes } from "./names.ts";
import { isCall, isString, keyOf, walk } from "./tree.ts";

/** A syntax tree, with what is known of its names and its sources. */
export interface Code {
  readonly program: ES.Program;
  /** It gives nothing for a global. */
  variableOf(identifier: ES.Node): Variable | undefined;
  /** Where the user finds this, as `model.ts:12`. It gives nothing for this package's own code. */
  placeOf(node: ES.Node): string | undefined;
}

export interface Mention {
  readonly place: string;
  /** Such as "setTime" or "E.setConsole", also when it is reached through `global`. */
  readonly global?: string | undefined;
  /** A member of anything at all. */
  readonly member?: string | undefined;
  /** A string that could name a pin. */
  readonly pinText?: string;
  /** If it is called, the arguments. Those that are not constant numbers or text are undefined. */
  readonly passed?: readonly (string | number | undefined)[] | undefined;
}

const PIN = /^[A-Z]\d+$/;

/** Of a program that has just been linked, before any of it is compiled. */
export function mentionsInSource(program: ES.Program): Mention[] {
  const variables = variablesIn(program);
  return mentionsIn({
    program,
    variableOf: (identifier) => variables.get(identifier),
    placeOf: (node) => (isUsers(node) ? `${relative(".", node.loc!.source!)}:${node.loc!.start.line}` : undefined),
  });
}

export function mentionsIn(code: Code): Mention[] {
  const mentions: Mention[] = [];
  walk(code.program, (node, { key, parent }) => {
    if (isString(node) && PIN.test(node.value)) {
      mentions.push({ place: code.placeOf(node) ?? "a driver", pinText: node.value });
    }
    const member = node.type === "MemberExpression" ? keyOf(node) : undefined;
    const global = globalName(node, code);
    const place = (global ?? member) && code.placeOf(node);
    if (!place) return;
    const given = key === "callee" && isCall(parent!.node) ? parent!.node.arguments : undefined;
    const passed = given?.map((it) =>
      it.type === "Literal" && typeof it.value === "number" ? it.value : textOf(it, code),
    );
    mentions.push({ place, global, member, passed });
  });
  return mentions;
}

/** The variable that each identifier stands for, unless it is a global. */
export function variablesIn(program: ES.Program): Map<ES.Node, Variable> {
  const variables = new Map<ES.Node, Variable>();
  for (const variable of analyzeScopes(program).scopes.flatMap((scope) => scope.variables)) {
    if (variable.defs.length === 0) continue;
    for (const use of variable.identifiers) variables.set(use, variable);
    for (const { identifier } of variable.references) variables.set(identifier, variable);
  }
  return variables;
}

/** The value of a string literal, or of a variable that is only ever given one. */
export function textOf(node: ES.Node | null | undefined, code: Code): string | undefined {
  if (isString(node)) return node.value;
  const writes = node ? (code.variableOf(node)?.references.filter((use) => use.isWrite()) ?? []) : [];
  const given = writes.length === 1 ? writes[0]!.writeExpr : undefined;
  return isString(given) ? given.value : undefined;
}

function globalName(node: ES.Node, code: Code): string | undefined {
  if (node.type === "Identifier") return code.variableOf(node) ? undefined : node.name;
  if (node.type !== "MemberExpression") return undefined;
  const owner = globalName(node.object, code);
  const key = keyOf(node) ?? textOf(node.property, code);
  if (owner === undefined || key === undefined) return undefined;
  return owner === "global" || owner === "globalThis" ? key : `${owner}.${key}`;
}
