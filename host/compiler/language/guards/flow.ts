import type * as ES from "estree";
import { isUsers } from "../modules.ts";
import { helper } from "../names.ts";
import {
  dottedName,
  expression,
  identifier,
  isCall,
  isFunction,
  keyOf,
  literal,
  ownerOf,
  walk,
  type AnyFunction,
  type Path,
} from "../tree.ts";

/** The methods of a list that call their first argument with its items. */
export const CALLS_BACK = new Set(
  "forEach map flatMap filter find findIndex findLast findLastIndex some every reduce reduceRight sort toSorted".split(
    " ",
  ),
);

/** Stands for a value that comes from somewhere the analysis cannot see. */
const UNKNOWN = identifier("?");
/** More than `++` reaches in a board's life. */
const COUNTER = literal(2 ** 44);

class Lists<Key, Item> extends Map<Key, Item[]> {
  add(key: Key, ...items: Item[]): void {
    if (this.has(key)) this.get(key)!.push(...items);
    else this.set(key, items);
  }
}

/**
 * Follows values back through variables, properties, parameters and returns, in a lowered program.
 * It ignores the order of statements, and takes all properties of one name for the same.
 */
export class Flow {
  /** By "variable", ".property" or "variable[]". */
  private readonly written = new Lists<string, ES.Node>();
  private readonly returned = new Lists<ES.Node, ES.Node>();
  private readonly known = new Map<ES.Node | string, ES.Node[]>();
  private readonly usersProperties = new Set<string>();
  /** Every string literal in the program. */
  readonly texts = new Set<string>();

  constructor(program: ES.Program) {
    const calls: ES.CallExpression[] = [];
    const functions: Path[] = [];
    const passedAround = new Set<string>();
    walk(program, (node, path) => {
      this.note(node, path);
      if (isCall(node)) calls.push(node);
      if (isFunction(node)) functions.push(path);
      if (node.type === "Identifier" && path.key !== "callee" && path.key !== "id") passedAround.add(node.name);
    });
    for (const call of calls) this.passArguments(call);
    for (const { node, parent } of functions) {
      const holder = node.type === "FunctionDeclaration" ? node : parent!.node;
      const name = "id" in holder && holder.id && dottedName(holder.id);
      const isOnlyCalled = name && !isFunction(holder) === (holder !== node) && !passedAround.has(name);
      if (!isOnlyCalled) for (const param of (node as AnyFunction).params) this.write(param, UNKNOWN);
    }
  }

  /** The expressions, other than mere copies, that can give a node its value. */
  origins(node: ES.Node): ES.Node[] {
    const key = node.type === "Identifier" ? node.name : node;
    if (this.known.has(key)) return this.known.get(key)!;
    this.known.set(key, [UNKNOWN]);
    const [reached, origins] = [new Set([node]), [] as ES.Node[]];
    const variables = new Set<string>();
    for (const step of reached) {
      if (step.type === "Identifier" && variables.size === variables.add(step.name).size) continue;
      const copied = this.copiedFrom(step);
      if (!copied || step.type === "MemberExpression") origins.push(step);
      for (const source of copied ?? []) reached.add(source);
    }
    this.known.set(key, origins.length ? origins : [UNKNOWN]);
    return this.known.get(key)!;
  }

  /** Whether the program gives any object a property of this name. */
  defines(property: string): boolean {
    return this.written.has(`.${property}`);
  }

  userDefines(property: string): boolean {
    return this.usersProperties.has(property);
  }

  private copiedFrom(node: ES.Node): ES.Node[] | undefined {
    switch (node.type) {
      case "Identifier":
        return this.written.get(node.name);
      case "ConditionalExpression":
        return [node.consequent, node.alternate];
      case "LogicalExpression":
        return [node.left, node.right];
      case "SequenceExpression":
        return node.expressions.slice(-1);
      case "AssignmentExpression":
        return node.operator === "=" ? [node.right] : countsUp(node) ? [node.left, COUNTER] : undefined;
      case "UpdateExpression":
        return [node.argument, COUNTER];
      case "MemberExpression":
        return isItem(node) ? this.itemsOf(node.object) : this.written.get(`.${keyOf(node)!}`);
      case "CallExpression": {
        const callees = this.functionsCalled(node.callee);
        const results = callees.flatMap((callee) => this.returned.get(callee) ?? []);
        const isCertain = node.callee.type === "Identifier" && this.origins(node.callee).length === callees.length;
        return results.length ? results.concat(isCertain ? [] : [UNKNOWN]) : undefined;
      }
      default:
        return undefined;
    }
  }

  private itemsOf(container: ES.Node): ES.Node[] {
    const listed = this.origins(container).flatMap<ES.Node | null>((origin) => {
      if (origin.type === "ArrayExpression") return origin.elements;
      return origin.type === "ObjectExpression" ? (origin.properties as ES.Property[]).map(({ value }) => value) : [];
    });
    return [...listed.filter((item) => item !== null), ...(this.written.get(`${slotOf(container) ?? ""}[]`) ?? [])];
  }

  private functionsCalled(callee: ES.Node): AnyFunction[] {
    return (isFunction(callee) ? [callee] : (this.written.get(slotOf(callee) ?? "") ?? [])).filter(isFunction);
  }

  private write(target: ES.Node, value: ES.Node): void {
    const slot = slotOf(target);
    if (slot) this.written.add(slot, value);
    if (slot?.startsWith(".") && isUsers(target)) this.usersProperties.add(slot.slice(1));
  }

  private note(node: ES.Node, path: Path): void {
    if (node.type === "Literal" && typeof node.value === "string") this.texts.add(node.value);
    else if (node.type === "VariableDeclarator" && node.init) this.write(node.id, node.init);
    else if (node.type === "AssignmentExpression") this.write(node.left, node);
    else if (node.type === "UpdateExpression") this.write(node.argument, COUNTER);
    else if (node.type === "CatchClause") this.write(node.param!, expression`new Error()`);
    else if (node.type === "ReturnStatement" && node.argument) this.returned.add(ownerOf(path).node, node.argument);
    else if (node.type === "Property") this.write(node, node.value);
    else if (node.type === "ForOfStatement") this.write(loopVariable(node), expression`${node.right}[0]`);
    else if (node.type === "ForInStatement") this.write(loopVariable(node), literal(""));
    if (isCall(node) && dottedName(node.callee) === helper("defineAccessor").name) {
      const [home, key] = node.arguments as [ES.Node, ES.Node];
      if (key.type === "Literal") this.write({ ...expression`${home}[${key}]`, loc: node.loc }, UNKNOWN);
    }
    if (node.type === "AssignmentExpression" && isFunction(node.right)) this.write(node.left, node.right);
    if (!isFunction(node)) return;
    if ("id" in node && node.id) this.write(node.id, node);
    if (node.body.type !== "BlockStatement") this.returned.add(node, node.body);
  }

  private passArguments({ callee, arguments: passed }: ES.CallExpression): void {
    for (const { params } of this.functionsCalled(callee)) {
      params.forEach((param, index) => this.write(param, passed[index] ?? identifier("undefined")));
    }
    if (callee.type !== "MemberExpression" || !passed[0]) return;
    const method = keyOf(callee) ?? "";
    const item = (): ES.Node => expression`${callee.object}[0]`;
    if (method === "push" || method === "unshift") for (const value of passed) this.write(item(), value);
    if (!CALLS_BACK.has(method)) return;
    for (const { params } of this.functionsCalled(passed[0])) {
      const [first, second] = params;
      if (first) this.write(first, method.startsWith("reduce") ? (passed[1] ?? item()) : item());
      if (second && method.startsWith("reduce")) this.write(second, item());
    }
  }
}

function slotOf(node: ES.Node): string | undefined {
  if (node.type === "Identifier") return node.name;
  if (node.type === "Property") return `.${keyOf(node)!}`;
  if (node.type !== "MemberExpression") return undefined;
  return isItem(node) ? `${slotOf(node.object) ?? "?"}[]` : `.${keyOf(node)!}`;
}

function isItem({ computed, property }: ES.MemberExpression): boolean {
  return computed && !(property.type === "Literal" && typeof property.value === "string");
}

function loopVariable({ left }: ES.ForOfStatement | ES.ForInStatement): ES.Node {
  return left.type === "VariableDeclaration" ? left.declarations[0]!.id : left;
}

function countsUp({ operator, right }: ES.AssignmentExpression): boolean {
  return (operator === "+=" || operator === "-=") && right.type === "Literal" && right.value === 1;
}

/** `a + b` and `a += b` alike, as the former. */
export function operationOf(
  node: ES.Node,
): { left: ES.Expression; operator: string; right: ES.Expression } | undefined {
  if (node.type === "BinaryExpression") return node as ES.BinaryExpression & { left: ES.Expression };
  if (node.type !== "AssignmentExpression" || node.operator === "=") return undefined;
  return { left: node.left as ES.Expression, operator: node.operator.slice(0, -1), right: node.right };
}
