// Forms that mean the same, and that Espruino runs faster.
import type * as ES from "estree";
import { Filled } from "../flow/cells.ts";
import {
  binary,
  block,
  declaration,
  dottedCallee,
  dottedName,
  expression,
  identifier,
  isString,
  isWritten,
  ownerOf,
  rewrite,
  walk,
  type Path,
} from "../tree.ts";
import type { PathTest } from "./rare.ts";

const OPPOSITE: Partial<Record<string, string>> = { "===": "!==", "!==": "===", "==": "!=", "!=": "==" };

export function tune(node: ES.Node, path: Path, isRare: PathTest): ES.Node | undefined {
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
      if (isRare(path)) return undefined;
      // A branch that is not taken is parsed, unless it has braces, which are only counted.
      node.consequent = braced(node.consequent);
      if (node.alternate && node.alternate.type !== "IfStatement") node.alternate = braced(node.alternate);
      return undefined;
    default:
      return undefined;
  }
}

const isNot = (node: ES.Node): node is ES.UnaryExpression => node.type === "UnaryExpression" && node.operator === "!";

function braced(branch: ES.Statement): ES.Statement {
  const isBare =
    /^(Block|Empty|Break|Continue)/.test(branch.type) || (branch.type === "ReturnStatement" && !branch.argument);
  return isBare ? branch : block(branch);
}

/** Built-ins that need no `this`, and that a program is likely to call for every event. */
const FREQUENT = /^(Math\.[a-z]\w+|E\.(CRC32|clip)|btoa|getTime|analogRead|digitalRead|digitalWrite)$/;
/** What a firmware mentions so often that a short name saves Storage. */
const IN_FIRMWARE = /^(chipdevs|setTimeout|E\.getAddressOf|require\.Storage)$/;
/** In code that seldom runs, an alias has to save Storage. */
const FEWEST_RARE_MENTIONS = 3;

function builtInName(node: ES.Node): string | undefined {
  const [module] = node.type === "CallExpression" && dottedCallee(node) === "require" ? node.arguments : [];
  return isString(module) ? `require.${module.value}` : dottedName(node);
}

/**
 * Espruino searches every global and then its own tables for a built-in, and makes a new object of it each
 * time. A variable that holds it takes under half as long. Returns the declarations, by name.
 */
export function aliasBuiltIns(program: ES.Program, isFirmware: boolean, isRare: PathTest): Map<string, ES.Statement> {
  const mentions = new Filled<string, Path[]>(() => []);
  walk(program, (node, path) => {
    const name = builtInName(node);
    if (!name || isWritten(path)) return;
    if ((FREQUENT.test(name) && ownerOf(path).parent) || (isFirmware && IN_FIRMWARE.test(name)))
      mentions.of(name).push(path);
  });
  const aliases = new Map<string, ES.Statement>();
  const replacements = new Map<ES.Node, string>();
  for (const [name, paths] of mentions) {
    if (paths.every(isRare) && paths.length < FEWEST_RARE_MENTIONS) continue;
    const alias = `${name.replace(".", "$")}$alias`;
    const { node } = paths[0]!;
    aliases.set(alias, { ...declaration("var", identifier(alias), { ...node } as ES.Expression), loc: node.loc });
    for (const { node } of paths) replacements.set(node, alias);
  }
  rewrite(program, (node) => (replacements.has(node) ? identifier(replacements.get(node)!) : undefined));
  return aliases;
}
