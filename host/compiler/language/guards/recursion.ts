import type * as ES from "estree";
import { refuse } from "../build-error.ts";
import { isUsers } from "../modules.ts";
import { dottedName, isCall, isFunction, keyOf, ownerOf, walk, type Path } from "../tree.ts";
import { CALLS_BACK } from "./flow.ts";

/**
 * A board's stack ends after a few dozen calls, with an error that cannot be caught, and an object that
 * is `this` several calls deep is never freed. No depth is safe, so a function may not call itself at all.
 */
export function refuseRecursion(program: ES.Program): void {
  const functions = new Map<string, ES.Node>();
  const homes = new Map<ES.Node, string>();
  const calls = new Map<ES.Node, { site: ES.Node; callee: string | ES.Node }[]>();

  /** The class or object that a method belongs to, by its variable if it has one. */
  function homeOf(member: Path): string {
    const home = member.parent!.node.type === "ClassBody" ? member.parent!.parent! : member.parent!;
    if (!homes.has(home.node)) homes.set(home.node, nameOf(home) ?? `(${homes.size})`);
    return homes.get(home.node)!;
  }

  function nameOf({ node, parent }: Path): string | undefined {
    const above = parent!.node;
    if (above.type === "VariableDeclarator") return dottedName(above.id);
    if (above.type === "AssignmentExpression") return dottedName(above.left);
    if (isMember(above)) return `${homeOf(parent!)}.${keyOf(above) ?? "[]"}`;
    return "id" in node && node.id ? dottedName(node.id) : undefined;
  }

  function calleeOf(callee: ES.Node, path: Path): string | ES.Node | undefined {
    if (isFunction(callee)) return callee;
    if (callee.type !== "MemberExpression" || callee.object.type !== "ThisExpression") return dottedName(callee);
    let member: Path | undefined = path;
    while (member && !isMember(member.node)) member = member.parent;
    return member && `${homeOf(member)}.${keyOf(callee) ?? "[]"}`;
  }

  walk(program, (node, path) => {
    if (isFunction(node)) {
      for (const name of [nameOf(path), "id" in node ? node.id?.name : undefined]) if (name) functions.set(name, node);
    }
    if (!isCall(node)) return;
    const callsBack = node.callee.type === "MemberExpression" && CALLS_BACK.has(keyOf(node.callee) ?? "");
    const caller = ownerOf(path).node;
    for (const called of [node.callee, ...(callsBack ? node.arguments.slice(0, 1) : [])]) {
      const callee = calleeOf(called, path);
      if (!callee) continue;
      if (!calls.has(caller)) calls.set(caller, []);
      calls.get(caller)!.push({ site: node, callee });
    }
  });

  const active = new Set<ES.Node>();
  function search(caller: ES.Node): void {
    active.add(caller);
    for (const { site, callee } of calls.get(caller) ?? []) {
      const target = typeof callee === "string" ? functions.get(callee) : callee;
      if (!target) continue;
      if (!active.has(target)) search(target);
      else if (isUsers(site))
        refuse(site, "this call is recursive, and a board has too little stack for that; use a loop");
    }
    active.delete(caller);
    calls.delete(caller);
  }
  for (const caller of calls.keys()) search(caller);
}

function isMember(node: ES.Node): node is ES.Property | ES.MethodDefinition | ES.PropertyDefinition {
  return node.type === "Property" || node.type === "MethodDefinition" || node.type === "PropertyDefinition";
}
