// Forms that mean the same, and that Espruino runs faster.
import type * as ES from "estree";
import { isOwn } from "../modules.ts";
import {
  binary,
  block,
  declaration,
  dottedName,
  expression,
  identifier,
  isWritten,
  ownerOf,
  rewrite,
  walk,
  type Rewriter,
} from "../tree.ts";

const OPPOSITE: Partial<Record<string, string>> = { "===": "!==", "!==": "===", "==": "!=", "!=": "==" };

export const tune: Rewriter = (node) => {
  switch (node.type) {
    case "Identifier":
      // These two are looked for among all the globals first.
      return node.name === "Infinity" ? expression`1 / 0` : node.name === "NaN" ? expression`0 / 0` : undefined;
    case "UnaryExpression": {
      const { operator, argument } = node;
      if (operator === "void" && argument.type === "Literal") return identifier("undefined");
      if (operator === "!" && isNot(argument) && isNot(argument.argument)) return argument.argument;
      const opposite = operator === "!" && argument.type === "BinaryExpression" && OPPOSITE[argument.operator];
      return opposite ? binary(argument.left as ES.Expression, opposite, argument.right) : undefined;
    }
    case "IfStatement":
      // A branch that is not taken is parsed, unless it has braces, which are only counted.
      node.consequent = braced(node.consequent);
      if (node.alternate && node.alternate.type !== "IfStatement") node.alternate = braced(node.alternate);
      return undefined;
    default:
      return undefined;
  }
};

const isNot = (node: ES.Node): node is ES.UnaryExpression => node.type === "UnaryExpression" && node.operator === "!";

function braced(branch: ES.Statement): ES.Statement {
  const isBare =
    /^(Block|Empty|Break|Continue)/.test(branch.type) || (branch.type === "ReturnStatement" && !branch.argument);
  return isBare ? branch : block(branch);
}

/** Built-ins that need no `this`, and that a program is likely to call for every event. */
const FREQUENT = /^(Math\.[a-z]\w+|E\.(CRC32|clip)|btoa|getTime|analogRead|digitalRead|digitalWrite)$/;
/** What a firmware mentions so often that a short name saves Storage. */
const IN_FIRMWARE = /^(chipdevs|setTimeout|E\.getAddressOf)$/;
const FEWEST_MENTIONS = 3;

/**
 * Espruino searches every global and then its own tables for a built-in, and makes a new object of it each
 * time. A variable that holds it takes under half as long. Returns the declarations, by name.
 */
export function aliasBuiltIns(
  program: ES.Program,
  isFirmware: boolean,
  hasMachineCode: boolean,
): Map<string, ES.Statement> {
  const aliases = new Map<string, ES.Statement>();
  const mentions = new Map<string | undefined, number>();
  walk(program, (node) => void mentions.set(dottedName(node), (mentions.get(dottedName(node)) ?? 0) + 1));
  rewrite(program, (node, path) => {
    const name = dottedName(node);
    if (
      !name ||
      !(FREQUENT.test(name) || (isFirmware && IN_FIRMWARE.test(name))) ||
      isWritten(path) ||
      !ownerOf(path).parent
    )
      return undefined;
    // Beside machine code the package's own script seldom runs, so there an alias has to save Storage.
    if (hasMachineCode && isOwn(node) && mentions.get(name)! < FEWEST_MENTIONS) return undefined;
    const alias = `${name.replace(".", "$")}$alias`;
    if (!aliases.has(alias))
      aliases.set(alias, { ...declaration("var", identifier(alias), node as ES.Expression), loc: node.loc });
    return identifier(alias);
  });
  return aliases;
}
