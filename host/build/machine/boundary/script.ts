// Rewrites a program into the script that runs beside its machine code.
import type * as ES from "estree";
import {
  block as braces,
  copyOf,
  declaration,
  dottedCallee,
  expression,
  identifier,
  isFunction,
  isTarget,
} from "../../language/tree.ts";
import { literal, rewrite, statement, walk } from "../../language/tree.ts";
import type { Compilation } from "../compilation.ts";
import { directiveOf } from "../directives.ts";
import type { Data } from "../ir.ts";
import { isStaticObject } from "../typing/statics.ts";
import { isBoolean, widthsOf } from "../typing/types.ts";
import { ADDED, argumentName, expressionOf, type Boundary } from "./boundary.ts";
import { MOST_PARAMETERS } from "./entries.ts";
import type { Remainder } from "./remainder.ts";

/** Where things have come to lie. */
export interface Placement {
  /** Bytes from the start of the block's array. */
  readonly placeOf: (data: Data) => number;
  /** Bytes from the start of the code. */
  readonly entryOf: (name: string) => number;
}

/** The functions that run what machine code has left to script. */
export function outsideFunctions({ sites, catchers, mostArguments }: Boundary): ES.Statement[] {
  const [caught, outside, site] = [ADDED.caught, ADDED.outside, ADDED.site].map(identifier) as [
    ES.Identifier,
    ES.Identifier,
    ES.Identifier,
  ];
  // The interpreter skips braces quickly, so halving finds a site in a few tests. Each site returns or throws.
  const choose = (from: number, to: number): ES.Statement[] => {
    const middle = (from + to) >> 1;
    if (middle === from) return sites.slice(from, to);
    return [statement`if (${site} <= ${literal(middle)}) ${braces(...choose(from, middle))}`, ...choose(middle, to)];
  };
  const error = identifier(`${ADDED.caught}Now`);
  const catching = (body: readonly ES.Statement[]): ES.Statement =>
    statement`try { ${body} } catch (${error}) { ${caught} = ${error}; return ${outside}; }`;
  const body = braces(statement`if (!${site}) throw ${caught}`, catching(choose(0, sites.length)));
  const copies = [...catchers.values()].map((made): ES.Statement => ({
    ...made,
    type: "FunctionDeclaration",
    body: braces(catching(made.body.body)),
  }));
  const params = [site, ...Array.from({ length: mostArguments }, (_, index) => identifier(argumentName(index)))];
  return [{ type: "FunctionDeclaration", id: outside, params, body }, ...copies];
}

/** The call that sets the machine code up, with the values that it keeps hold of. */
export function installation(unit: Compilation, offset: number): ES.Expression {
  const library = (name: string): ES.Identifier => identifier(unit.libraryVariable(name)!);
  const handles = [
    identifier(ADDED.outside),
    library("scratch"),
    expression`${library("scratch")}.set`,
    ...unit.boundary.handles.map(expressionOf),
  ];
  return expression`${library("install")}(${literal(offset)}, [${handles}])`;
}

export function rewriteScript(
  unit: Compilation,
  program: ES.Program,
  remainder: Remainder,
  outside: readonly ES.Statement[],
  placement: Placement,
): void {
  const { module, statics, layout } = unit;
  const { mentioned, exported, aliases } = remainder;
  const library = (name: string): ES.Identifier => identifier(unit.libraryVariable(name)!);
  const viewOf = (maker: string, ...range: number[]): ES.Expression =>
    expression`new ${identifier(maker)}(${library("block")}.buffer, ${range.map(literal)})`;
  const shared = new Map(
    [...mentioned].flatMap((name) => (isShared(unit, name) ? [[name, unit.cells.get(name)!.peek()] as const] : [])),
  );
  const doubles = identifier(`${ADDED.site}Doubles`);

  const replaced = new Set([...exported.keys(), ...aliases.keys(), ...shared.keys()]);
  const isKept = (name: string): boolean => !statics.isData(name) || (mentioned.has(name) && !replaced.has(name));
  const dropped = new Set([...module.variables].flatMap(([name, { statements }]) => (isKept(name) ? [] : statements)));
  const own = new Set(program.body as ES.Node[]);
  const views = new Map<ES.Node, ES.Expression>();
  for (const object of remainder.objects()) {
    const data = object.view && layout.buffers.get(object.view.buffer);
    if (data)
      views.set(object.node, viewOf(object.maker, placement.placeOf(data) + object.view.byteOffset, object.length));
  }
  // The library is shared between builds, so its part is a copy.
  const fromLibrary = [...module.variables].flatMap(([name, { statements, init }]) => {
    if (!mentioned.has(name) || own.has(statements[0]!) || replaced.has(name)) return [];
    return views.has(init!)
      ? [declaration("const", identifier(name), views.get(init!))]
      : statements.map((item) => copyOf(item as ES.Statement));
  });
  const [blockDeclaration] = fromLibrary.splice(
    fromLibrary.findIndex((item) => declares(item, library("block").name)),
    1,
  );

  const entries = [...exported].flatMap(([name, { params }], index) => {
    const entry = expression`${library("entryAt")}(${literal(index + 1)}, ${literal(placement.entryOf(name))})`;
    if (params.length <= MOST_PARAMETERS) return [declaration("const", identifier(name), entry)];
    const [packed, given] = [identifier(`${name}$packed`), params.map((_, place) => identifier(`${name}$${place}`))];
    const wrapper = expression`(${given}) => ${packed}([${given}])`;
    return [declaration("const", packed, entry), declaration("const", identifier(name), wrapper)];
  });
  const hasDoubles = [...shared.values()].some((type) => widthsOf(type)[0] === "double");
  program.body = [
    blockDeclaration!,
    ...(hasDoubles ? [declaration("const", doubles, expression`new Float64Array(${library("block")}.buffer)`)] : []),
    ...fromLibrary,
    ...entries,
    declaration("let", identifier(ADDED.caught)),
    ...outside,
    ...program.body.filter((item) => !dropped.has(item)),
  ];

  const start = [...module.variables].find(
    ([, { init }]) => init && isFunction(init) && directiveOf(init, "builtin") === "install",
  )?.[0];
  rewrite(program, (node, path) => {
    if (dottedCallee(node) === start) return installation(unit, placement.entryOf("setup"));
    if (views.has(node)) return views.get(node);
    if (node.type === "NewExpression") rebase(unit, node);
    if (node.type !== "Identifier") return undefined;
    const type = shared.get(node.name);
    if (!type) return aliases.has(node.name) ? { ...aliases.get(node.name)! } : undefined;
    const place = placement.placeOf(layout.variables.get(node.name)!);
    if (widthsOf(type)[0] === "double") return expression`${doubles}[${literal(place / 8)}]`;
    const cell = expression`${library("block")}[${literal(place / 4)}]`;
    return isBoolean(type) && !isTarget(path) ? expression`!!${cell}` : cell;
  });
  // The analysis of scopes tells parameters from variables by their order in the text.
  let order = 0;
  walk(program, (node) => {
    node.range = [order, ++order];
    if (node.type === "Property") node.shorthand = false;
  });
}

/** Whether a variable that script mentions lies in the block. */
export function isShared({ layout, cells }: Compilation, name: string): boolean {
  return layout.variables.has(name) && widthsOf(cells.get(name)!.peek()).length > 0;
}

function declares(item: ES.Statement, name: string): boolean {
  return item.type === "VariableDeclaration" && (item.declarations[0]!.id as ES.Identifier).name === name;
}

/** A view that script makes on a shared array's buffer must start from where that array is in the block. */
function rebase({ statics, layout }: Compilation, node: ES.NewExpression): void {
  const [buffer, offset = literal(0), length] = node.arguments as ES.Expression[];
  const owner = buffer?.type === "MemberExpression" && buffer.object.type === "Identifier" ? buffer.object : undefined;
  const array = owner && statics.initial(owner.name);
  if (!owner || !isStaticObject(array) || !array.view || !layout.buffers.has(array.view.buffer)) return;
  const { BYTES_PER_ELEMENT } = Reflect.get(globalThis, dottedCallee(node)) as typeof Uint8Array;
  const rest = (array.view.buffer.byteLength - Number((offset as ES.Literal).value)) / BYTES_PER_ELEMENT;
  node.arguments = [buffer!, expression`${owner}.byteOffset + ${offset}`, length ?? literal(rest)];
}
