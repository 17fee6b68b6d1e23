// Firmware names its constants and passes its settings as arguments. On Espruino each such name would take RAM, and
// a search at every use, so this puts the values in their place. The minifier then drops what has become unused.
import type * as ES from "estree";
import { Filled } from "../flow/cells.ts";
import { isOwn } from "../modules.ts";
import { isTarget, isUndefined, keyOf, namesIn, rewrite, walk, type Path } from "../tree.ts";

/** A literal of more characters than this is left to the minifier, which weighs it against the number of its uses. */
const LONGEST_LITERAL = 5;

/** Relies on every variable having a name of its own. The names in `kept` are used from outside. */
export function foldConstants(program: ES.Program, kept: readonly string[]): void {
  const mentions = new Filled<string, Path[]>(() => []);
  walk(program, (node, path) => {
    if (node.type === "Identifier" && !kept.includes(node.name)) mentions.of(node.name).push(path);
  });
  /** Every mention but the declaration, unless one of them changes the variable. */
  const readsOf = (id: ES.Node): Path[] | undefined => {
    const others = mentions.get((id as ES.Identifier).name)?.filter(({ node }) => node !== id);
    return others?.some(isSet) ? undefined : others;
  };

  const values = new Map<ES.Node, ES.Node>();
  const valueOf = (node: ES.Node): ES.Node => {
    const test = node.type === "ConditionalExpression" && isOwn(node) && valueOf(node.test);
    if (test && test.type === "Literal") return valueOf(test.value ? node.consequent : node.alternate);
    return values.get(node) ?? node;
  };

  function foldVariable({ id, init }: ES.VariableDeclarator): void {
    const reads = readsOf(id);
    if (!init || !reads) return;
    if (isShort(init)) for (const { node } of reads) values.set(node, init);
    if (init.type !== "ObjectExpression") return;
    const members = reads.map((read) => memberRead(init, read));
    if (members.every(Boolean)) reads.forEach(({ parent }, index) => values.set(parent!.node, members[index]!));
  }

  /** Only in a function that is called from one place. */
  function foldParameters({ id, params }: ES.FunctionDeclaration): void {
    const [use, ...others] = readsOf(id) ?? [];
    if (use?.key !== "callee" || others.length > 0) return;
    const given = (use.parent!.node as ES.CallExpression).arguments;
    for (let index = Math.min(params.length, given.length) - 1; index >= 0; index--) {
      const [value, reads] = [valueOf(given[index]!), readsOf(params[index]!)];
      if (!isShort(value) || !reads) continue;
      for (const { node } of reads) values.set(node, value);
      params.splice(index, 1);
      given.splice(index, 1);
    }
  }

  const own = program.body.filter(isOwn);
  for (const item of own) if (item.type === "VariableDeclaration") item.declarations.forEach(foldVariable);
  for (const item of own)
    if (item.type === "FunctionDeclaration" && !namesIn(item).has("arguments")) foldParameters(item);
  rewrite(program, (node) => (valueOf(node) === node ? undefined : { ...valueOf(node), loc: node.loc }));
}

function isShort(node: ES.Node): boolean {
  if (node.type === "Literal") return !("regex" in node) && String(node.value).length <= LONGEST_LITERAL;
  return isUndefined(node);
}

const isSet = (path: Path): boolean => path.key === "id" || isTarget(path);

/** The literal that a mention of an object reads from it, if that is all that it does. */
function memberRead({ properties }: ES.ObjectExpression, { key, parent }: Path): ES.Node | undefined {
  const name = key === "object" && !isTarget(parent!) ? keyOf(parent!.node as ES.MemberExpression) : undefined;
  const member = properties.findLast((item) => item.type === "Property" && name !== undefined && keyOf(item) === name);
  return member?.type === "Property" && isShort(member.value) ? member.value : undefined;
}
