import type { Node, Program } from "estree";
import type { Names } from "../names.ts";
import { rewrite, walk } from "../tree.ts";
import { guardGlobals } from "./globals.ts";
import type { Edit } from "./guard.ts";
import { Kinds } from "./kinds.ts";
import { guardLoops } from "./loops.ts";
import { guardMembers } from "./members.ts";
import { guardOperators } from "./operators.ts";

/** Makes the operators and built-ins of a lowered program give the results that they give under Node. */
export function guardMeaning(program: Program, names: Names, roughTrigonometry: boolean): void {
  const facts = { names, kinds: new Kinds(program), roughTrigonometry };
  const guards = [guardGlobals(facts), guardMembers(facts), guardLoops(names), guardOperators(program, facts)];
  const edits = new Map<Node, Edit>();
  walk(program, (node, path) => {
    for (const guard of guards) {
      const edit = guard(node, path);
      if (!edit) continue;
      edits.set(node, edit);
      break;
    }
  });
  rewrite(program, (node) => edits.get(node)?.());
  names.declareTemporaries();
}
