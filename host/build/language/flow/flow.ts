import type * as ES from "estree";
import { hintOf, type Hint } from "../hints.ts";
import { isUsers } from "../linking/origins.ts";
import { dottedName, expression, isFunction, keyOf, ownerOf, walk, type AnyFunction, type Path } from "../tree.ts";
import { Calls } from "./calls.ts";
import { Filled, type Cell } from "./cells.ts";
import { ITEMS, type Call } from "./heap.ts";
import {
  BOOLEAN,
  COUNTED_DOWN,
  COUNTED_UP,
  FOREIGN,
  HOLE,
  kindOf,
  NUMBER,
  operationOf,
  TEXT,
  UNDEFINED,
  UNSEEN,
} from "./origins.ts";
import { enclosingFunction, isBorrowed, isOnlyTarget, mayDecide, mayReachEnd, slotOf } from "./syntax.ts";

export const COMPARISON = /^([=!]==?|[<>]=?|in|instanceof)$/;

const BUILT_IN_ERROR = expression`new Error()`;

/**
 * Follows values through the variables, members, calls and returns of a lowered program. It ignores the order
 * of statements, and takes all the calls of a function together.
 */
export class Flow {
  protected readonly heap = new Calls();
  private readonly values = new Filled<ES.Node, Cell>(() => this.heap.cell());
  private readonly thrown = this.heap.cell(BUILT_IN_ERROR);
  private readonly declared = new Set<string>();
  private readonly hints = new Map<string, Hint>();
  private readonly properties = new Set<string>();
  private readonly usersProperties = new Set<string>();

  constructor(program: ES.Program) {
    walk(program, (node, path) => this.declare(node, path));
    for (const { sample } of this.hints.values()) walk(sample, (node, path) => this.connect(node, path));
    this.heap.solve();
    walk(program, (node, path) => this.connect(node, path));
    this.heap.solve();
  }

  /** What can give a node its value. */
  origins(node: ES.Node): readonly ES.Node[] {
    const { origins } = this.cellOf(node);
    return origins.length > 0 ? origins : [UNSEEN];
  }

  /** What the lists that reach a node hold, holes included. */
  itemOrigins(node: ES.Node): readonly ES.Node[] {
    const items = this.heap.items(this.cellOf(node), true);
    this.heap.solve();
    return items.origins;
  }

  /** What the objects that reach a node, or their prototypes, hold under a key. An accessor is not called. */
  memberOrigins(node: ES.Node, key: string): readonly ES.Node[] {
    const members = this.heap.cell();
    for (const object of this.origins(node)) this.heap.lookUp(object, key, members.add);
    this.heap.solve();
    return members.origins;
  }

  /** What a built-in function is called with, wherever this mention of it is taken. */
  givenTo(mention: ES.Node): readonly ES.Node[] {
    return this.heap.givenToBuiltIn.of(mention).origins;
  }

  /** The program's functions that a call or an access may run, callbacks included. */
  calledBy(site: ES.Node): AnyFunction[] {
    return [...(this.heap.called.get(site) ?? [])];
  }

  mayBeAccessor(target: ES.Node): boolean {
    return this.heap.throughAccessor.has(target);
  }

  isFrozen(origin: ES.Node): boolean {
    return this.heap.frozen.has(origin);
  }

  /** Whether the program gives any object a property of this name. */
  defines(property: string): boolean {
    return this.properties.has(property);
  }

  userDefines(property: string): boolean {
    return this.usersProperties.has(property);
  }

  hintFor(call: ES.CallExpression): Hint | undefined {
    // The bundler may have worked a constant argument into the function.
    return call.callee.type === "Identifier" && call.arguments.length === 1
      ? this.hints.get(call.callee.name)
      : undefined;
  }

  /** Whether an origin is one of those that a hint promises. */
  fits(origin: ES.Node, { sample }: Hint): boolean {
    const kind = kindOf(origin);
    const isSame = (other: ES.Node): boolean =>
      other.type === "Literal" && kind === "text"
        ? origin.type === "Literal" && origin.value === other.value
        : kindOf(other) === kind;
    return kind !== "object" && this.cellOf(sample).origins.some(isSame);
  }

  private cellOf(node: ES.Node): Cell {
    const isVariable = node.type === "Identifier" && this.declared.has(node.name);
    return isVariable ? this.heap.variables.of(node.name) : this.values.of(node);
  }

  private declare(node: ES.Node, path: Path): void {
    if (node.type === "Identifier" && ["id", "params", "param"].includes(path.key)) this.declared.add(node.name);
    if (node.type === "ThisExpression") this.heap.receivers.of(enclosingFunction(path));
    if (dottedName(node) === "arguments") this.heap.given.of(enclosingFunction(path));
    const hint = node.type === "FunctionDeclaration" && hintOf(node);
    if (hint) this.hints.set(node.id.name, hint);
  }

  private connect(node: ES.Node, path: Path): void {
    const { heap } = this;
    const value = this.cellOf(node);
    const of = (part: ES.Node): Cell => this.cellOf(part);
    if (isFunction(node)) this.connectFunction(node);
    switch (node.type) {
      case "Identifier":
        if (!this.declared.has(node.name))
          value.add(node.name === "arguments" ? heap.given.of(enclosingFunction(path)) : node);
        break;
      case "Literal":
        value.add(node);
        break;
      case "ThisExpression":
        value.take(heap.receivers.of(enclosingFunction(path)));
        break;
      case "ArrayExpression":
        for (const item of node.elements) heap.define(node, ITEMS, item ? of(item) : heap.cell(HOLE));
        value.add(node);
        break;
      case "ObjectExpression":
        this.connectObject(node);
        break;
      case "MemberExpression":
        if (this.isGlobal(node.object))
          value.add(/^(Math|Number|\w+Array)\.[A-Z]/.test(dottedName(node)!) ? NUMBER : node);
        else if (!isOnlyTarget(path)) value.take(heap.read(of(node.object), slotOf(node), node));
        break;
      case "CallExpression":
      case "NewExpression":
        this.connectCall(node);
        break;
      case "ConditionalExpression":
        value.take(of(node.consequent), of(node.alternate));
        break;
      case "LogicalExpression":
        of(node.left).each((origin) => mayDecide(node.operator, origin) && value.add(origin));
        value.take(of(node.right));
        break;
      case "SequenceExpression":
        value.take(of(node.expressions.at(-1)!));
        break;
      case "UnaryExpression":
        if (node.operator === "delete" && node.argument.type === "MemberExpression")
          heap.write(of(node.argument.object), slotOf(node.argument), heap.cell(HOLE), node);
        value.add(UNARY[node.operator] ?? node);
        break;
      case "BinaryExpression":
        this.connectOperation(node);
        break;
      case "AssignmentExpression":
        if (node.operator === "=") value.take(of(node.right));
        else if (/^[+-]=$/.test(node.operator) && node.right.type === "Literal" && node.right.value === 1)
          this.connectCount(node, node.left);
        else this.connectOperation(node);
        this.assign(node.left, value);
        break;
      case "UpdateExpression":
        this.connectCount(node, node.argument);
        this.assign(node.argument, value);
        break;
      case "VariableDeclarator":
        // A temporary of the lowering's is always given a value before it is read.
        if (node.init) of(node.id).take(of(node.init));
        else if (isUsers(node) && path.parent!.key !== "left" && !/^_(\$\d+)*$/.test(dottedName(node.id)!))
          of(node.id).add(UNDEFINED);
        break;
      case "ForOfStatement":
      case "ForInStatement": {
        const target = node.left.type === "VariableDeclaration" ? node.left.declarations[0]!.id : node.left;
        this.assign(target, node.type === "ForInStatement" ? heap.cell(TEXT) : heap.items(of(node.right)));
        break;
      }
      case "ReturnStatement":
        heap.returned.of(ownerOf(path).node).take(node.argument ? of(node.argument) : heap.cell(UNDEFINED));
        break;
      case "ThrowStatement":
        this.thrown.take(of(node.argument));
        break;
      case "CatchClause":
        of(node.param!).take(this.thrown);
        break;
      default:
    }
  }

  /** Whether it names one of the board's own objects, such as `Math` or `Serial1`. */
  isGlobal(node: ES.Node): boolean {
    return (
      node.type === "Identifier" &&
      !this.declared.has(node.name) &&
      node.name !== "arguments" &&
      kindOf(node) === "foreign"
    );
  }

  private connectFunction(node: AnyFunction): void {
    this.cellOf(node).add(node);
    if ("id" in node && node.id) this.cellOf(node.id).add(node);
    const returned = this.heap.returned.of(node);
    if (node.body.type !== "BlockStatement") returned.take(this.cellOf(node.body));
    else if (mayReachEnd(node.body)) returned.add(UNDEFINED);
  }

  private connectObject(node: ES.ObjectExpression): void {
    const properties = node.properties as ES.Property[];
    this.heap.holders.of(node).certainKeys = properties.map((property) => keyOf(property)!);
    for (const property of properties) {
      const [key, value] = [keyOf(property)!, this.cellOf(property.value)];
      this.noteProperty(key, property);
      if (property.kind === "init") this.heap.define(node, key, value);
      else this.heap.defineAccessor(node, key, property.kind, value);
    }
    this.cellOf(node).add(node);
  }

  private connectCall(site: ES.CallExpression): void {
    const { heap } = this;
    const { callee } = site;
    const call: Call = { site, passed: site.arguments.map((value) => this.cellOf(value)), result: this.cellOf(site) };
    const hint = this.hintFor(site);
    const [, key] = site.arguments;
    if (/^(#defineAccessor|Object\.defineProperty)$/.test(dottedName(callee) ?? "") && key?.type === "Literal")
      this.noteProperty(String(key.value), site);

    if (hint) this.connectHint(hint, call);
    else if (site.type === "NewExpression") heap.construct(this.cellOf(callee), call);
    else if (callee.type !== "MemberExpression" || this.isGlobal(callee.object)) heap.call(this.cellOf(callee), call);
    else if (isBorrowed(callee) && !this.isGlobal(callee.object.object)) {
      const [receiver = heap.cell(), ...passed] = call.passed;
      const values = slotOf(callee) === "call" ? { passed } : { passed: [], rest: heap.items(passed[0]) };
      heap.callBorrowed(this.cellOf(callee.object.object), slotOf(callee.object), { ...call, receiver, ...values });
    } else heap.callMethod(this.cellOf(callee.object), slotOf(callee), call);
  }

  private connectHint(hint: Hint, { passed, result }: Call): void {
    // Such a hint checks nothing, and only tells what its argument is.
    if (hint.result.type === "Identifier") return void result.take(this.cellOf(hint.sample));
    passed[0]!.each((origin) => (this.fits(origin, hint) ? result.add(origin) : result.take(this.cellOf(hint.sample))));
  }

  private connectOperation(node: ES.BinaryExpression | ES.AssignmentExpression): void {
    const { left, operator, right } = operationOf(node)!;
    const value = this.cellOf(node);
    if (operator !== "+") {
      value.add(COMPARISON.test(operator) ? BOOLEAN : node);
      return;
    }
    // A sum is text if either side is, and is a number only if neither need be.
    const numeric = [new Set<ES.Node>(), new Set<ES.Node>()] as const;
    [left, right].forEach((side, index) =>
      this.cellOf(side).each((origin) => {
        const kind = kindOf(origin);
        if (kind === "text") {
          value.add(TEXT);
          return;
        }
        numeric[index]!.add(kind === "object" || kind === "foreign" ? FOREIGN : node);
        if (numeric.every(({ size }) => size > 0)) for (const sum of [...numeric[0], ...numeric[1]]) value.add(sum);
      }),
    );
  }

  /** A counter is still whole after a step, and is never large. */
  private connectCount(node: ES.UpdateExpression | ES.AssignmentExpression, target: ES.Node): void {
    const value = this.cellOf(node);
    this.cellOf(target).each((origin) => {
      const kind = kindOf(origin);
      if (kind === "number") value.add(origin);
      else if (kind === "text" || kind === "foreign" || kind === "object")
        value.add(node.operator === "+=" ? origin : NUMBER);
    });
    value.add(node.operator.startsWith("+") ? COUNTED_UP : COUNTED_DOWN);
  }

  private assign(target: ES.Node, value: Cell): void {
    if (target.type !== "MemberExpression") return void this.cellOf(target).take(value);
    this.noteProperty(slotOf(target), target);
    this.heap.write(this.cellOf(target.object), slotOf(target), value, target);
  }

  private noteProperty(key: string, definition: ES.Node): void {
    this.properties.add(key);
    if (isUsers(definition)) this.usersProperties.add(key);
  }
}

const UNARY: Partial<Record<string, ES.Node>> = { typeof: TEXT, void: UNDEFINED, "!": BOOLEAN, delete: BOOLEAN };
