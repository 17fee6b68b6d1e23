// What a program does with each variable, and so which of its conditions are settled before it runs.
// It relies on every variable having a name of its own.
import type * as ES from "estree";
import { DECIDES, foldBinary, isFunction, isPrimitive, isTarget, walk, type AnyFunction, type Path } from "../tree.ts";
import { isUsers } from "./origins.ts";

interface Binding {
  /** The declarator, function, class or catch clause. A parameter's is its function. */
  declarer?: Path;
  /** What `=` gives it, and whether it is changed in any other way. */
  readonly assigned: ES.Node[];
  isChanged: boolean;
  readonly reads: Path[];
}

/** A primitive, or `SOME_OBJECT`. Where nothing is known there is none. */
export interface Known {
  readonly value: unknown;
}

const SOME_OBJECT: Known = { value: {} };
const UNDEFINED: Known = { value: undefined };

export class Bindings {
  private readonly bindings = new Map<string, Binding>();
  private readonly values = new Map<string, Known | undefined>();
  private readonly useArguments = new Set<ES.Node>();

  constructor(program: ES.Program) {
    walk(program, (node, path) => {
      if (node.type === "Identifier") this.note(node.name, path);
    });
  }

  readonly isDeclared = (name: string): boolean => this.bindings.get(name)?.declarer !== undefined;

  isChanged(name: string): boolean {
    const binding = this.bindings.get(name);
    return binding !== undefined && (binding.isChanged || binding.assigned.length > 0);
  }

  readonly functionNamed = (name: string): AnyFunction | undefined => {
    const node = this.isChanged(name) ? undefined : this.bindings.get(name)?.declarer?.node;
    if (node?.type === "FunctionDeclaration") return node.id.name === name ? node : undefined;
    return node?.type === "VariableDeclarator" && node.init && isFunction(node.init) ? node.init : undefined;
  };

  /** It does not ask whether working the value out has effects. */
  known(node: ES.Node): Known | undefined {
    switch (node.type) {
      case "Literal":
        return "regex" in node || "bigint" in node ? undefined : node;
      case "Identifier":
        return node.name === "undefined" ? UNDEFINED : this.variable(node.name);
      case "ArrayExpression":
      case "ObjectExpression":
      case "FunctionExpression":
      case "ArrowFunctionExpression":
        return SOME_OBJECT;
      case "UnaryExpression": {
        if (node.operator === "void") return UNDEFINED;
        const operand = node.operator === "!" ? this.known(node.argument) : undefined;
        return operand && { value: !operand.value };
      }
      case "BinaryExpression": {
        const left = this.known(node.left);
        const right = left && this.known(node.right);
        if (!right || !isPrimitive(left.value) || !isPrimitive(right.value)) return undefined;
        return foldBinary(node.operator, left.value, right.value);
      }
      case "LogicalExpression": {
        const left = this.known(node.left);
        return !left || DECIDES[node.operator](left.value) ? left : this.known(node.right);
      }
      case "ConditionalExpression": {
        const test = this.known(node.test);
        return test && this.known(test.value ? node.consequent : node.alternate);
      }
      default:
        return undefined;
    }
  }

  /** Whether a condition holds, which may be known where its value is not. */
  truthOf(node: ES.Node): boolean | undefined {
    const known = this.known(node);
    if (known || node.type !== "LogicalExpression" || node.operator === "??") return known && Boolean(known.value);
    const deciding = node.operator === "||";
    return [node.left, node.right].some((side) => this.truthOf(side) === deciding) ? deciding : undefined;
  }

  private note(name: string, path: Path): void {
    let binding = this.bindings.get(name);
    if (!binding) this.bindings.set(name, (binding = { assigned: [], isChanged: false, reads: [] }));
    let whole = path;
    while (isPartOfPattern(whole)) whole = whole.parent!;
    const { key, parent } = whole;
    if (key === "id" || key === "params" || key === "param") {
      binding.isChanged ||= binding.declarer !== undefined || whole !== path;
      binding.declarer = parent!;
    } else if (whole === path && key === "left" && (parent!.node as ES.AssignmentExpression).operator === "=") {
      binding.assigned.push((parent!.node as ES.AssignmentExpression).right);
    } else if (isTarget(whole)) binding.isChanged = true;
    else binding.reads.push(path);
    if (name === "arguments") for (let above = parent; above; above = above.parent) this.useArguments.add(above.node);
  }

  private variable(name: string): Known | undefined {
    if (!this.values.has(name)) {
      this.values.set(name, undefined);
      const { declarer, isChanged, assigned = [] } = this.bindings.get(name) ?? {};
      const first = declarer && !isChanged ? this.declared(name, declarer) : undefined;
      if (first) this.values.set(name, agreed([first, ...assigned.map((value) => this.known(value))]));
    }
    return this.values.get(name);
  }

  private declared(name: string, declarer: Path): Known | undefined {
    const { node, parent } = declarer;
    if (isFunction(node)) {
      const place = node.params.findIndex((parameter) => parameter.type === "Identifier" && parameter.name === name);
      return place < 0 ? SOME_OBJECT : this.argument(declarer, place);
    }
    if (node.type !== "VariableDeclarator" || parent!.key === "left") return undefined;
    // A user's `var` may be read before it has its value.
    if ((parent!.node as ES.VariableDeclaration).kind === "var" && node.init && isUsers(node)) return undefined;
    return node.init ? this.known(node.init) : UNDEFINED;
  }

  /** What every call of a function passes in one place. */
  private argument({ node, parent }: Path, place: number): Known | undefined {
    const ids = [(node as ES.FunctionExpression).id, parent!.node.type === "VariableDeclarator" && parent!.node.id];
    const isNamed = node.type === "FunctionDeclaration" || parent!.node.type === "VariableDeclarator";
    if (!isNamed || this.useArguments.has(node)) return undefined;
    const uses = ids.flatMap((id) =>
      id ? (id.type === "Identifier" ? this.bindings.get(id.name)!.reads : [parent!]) : [],
    );
    const given = uses.map(({ key, parent: call }) => {
      const passed = key === "callee" ? (call!.node as ES.CallExpression).arguments : undefined;
      if (!passed || passed.some(({ type }) => type === "SpreadElement")) return undefined;
      return passed[place] ? this.known(passed[place]) : UNDEFINED;
    });
    return agreed(given);
  }
}

function agreed(all: readonly (Known | undefined)[]): Known | undefined {
  return all.every((it) => it && Object.is(it.value, all[0]!.value)) ? all[0] : undefined;
}

function isPartOfPattern({ key, parent }: Path): boolean {
  const above = parent!.node.type;
  if (above === "Property") return key === "value" && parent!.parent!.node.type === "ObjectPattern";
  return above === "RestElement" || (above.endsWith("Pattern") && key !== "right");
}
