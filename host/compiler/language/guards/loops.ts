import type * as ES from "estree";
import { isUsers } from "../modules.ts";
import { helper, type Names } from "../names.ts";
import { declaration, expression, isWritten, keyOf, statement, walk } from "../tree.ts";
import type { Guard } from "./guard.ts";

export function guardLoops(names: Names): Guard {
  return (node, path) => {
    if (!isUsers(node)) return undefined;
    if (node.type === "ForInStatement") {
      // Espruino would also list a class's methods, and in another order.
      return () => ({
        ...node,
        type: "ForOfStatement",
        await: false,
        right: expression`${helper("keysOf")}(${node.right} ?? {})`,
      });
    }
    if (node.type !== "ForOfStatement" || !movesItems(node.body)) return undefined;
    // Espruino follows the links between items, and loses its place if the present one is removed.
    return () => {
      const [list, index] = [names.temporary(path), names.temporary(path)];
      const item = expression`${list}[${index}]`;
      const { left } = node;
      const taking =
        left.type === "VariableDeclaration"
          ? declaration("var", left.declarations[0]!.id, item)
          : statement`${left} = ${item}`;
      return statement`for (${list} = ${node.right}, ${index} = 0; ${index} < ${list}.length; ${index}++) { ${taking}; ${node.body} }`;
    };
  };
}

function movesItems(body: ES.Statement): boolean {
  let found = false;
  walk(body, (node, path) => {
    const name = node.type === "MemberExpression" ? (keyOf(node) ?? "") : "";
    found ||= /^(splice|shift|unshift|pop)$/.test(name) || (name === "length" && isWritten(path));
  });
  return found;
}
