// Drops what a program does not use: branches that its constants rule out, and variables that nothing reads.
import type * as ES from "estree";
import { append } from "../../../../runtime/append.ts";
import {
  block,
  copyOf,
  DECIDES,
  declaration,
  identifier,
  isDiscarded,
  namesIn,
  rewrite,
  varsIn,
  walk,
  type Path,
  type Replacement,
} from "../tree.ts";
import { Bindings } from "./bindings.ts";
import { Purity } from "./purity.ts";

const EMPTY: ES.Statement = { type: "EmptyStatement" };
const LISTS = /^(?:Program|BlockStatement|SwitchCase)$/;

/** Gives a copy, and leaves the nodes of `whole` as they are. Every variable must have a name of its own. */
export function shake(whole: ES.Program): ES.Program {
  const program = copyOf({ ...whole, body: reachable(whole) });
  while (new Usage(program).prune());
  return program;
}

/** The top-level statements that do something, and those that they mention. Little else is then copied. */
function reachable(whole: ES.Program): ES.Program["body"] {
  const bindings = new Bindings(whole);
  const { isPure } = new Purity(bindings.isDeclared, bindings.functionNamed);
  const declarers = new Map<string, ES.Node[]>();
  const needed = new Set<ES.Node>();
  for (const item of whole.body) {
    const parts = item.type === "VariableDeclaration" ? item.declarations : [item];
    const names = parts.map((part) => declaredBy(part, isPure));
    if (names.every((name) => name !== undefined)) for (const name of names) append(declarers, name, item);
    else needed.add(item);
  }
  for (const item of needed)
    for (const name of namesIn(item)) for (const declarer of declarers.get(name) ?? []) needed.add(declarer);
  return whole.body.filter((item) => needed.has(item));
}

/** The variable that a node declares, if it does nothing else. */
function declaredBy(node: ES.Node, isPure: Purity["isPure"]): string | undefined {
  if (node.type === "FunctionDeclaration") return node.id.name;
  if (node.type === "ClassDeclaration") return isPure(node) ? node.id.name : undefined;
  const isPlain = node.type === "VariableDeclarator" && isPure(node.init);
  return isPlain && node.id.type === "Identifier" ? node.id.name : undefined;
}

/** One pass over a program. What it removes may settle further conditions. */
class Usage {
  private readonly bindings: Bindings;
  private readonly purity: Purity;
  private readonly read = new Set<string>();
  /** The code that matters only if a variable is read. */
  private readonly waiting = new Map<string, ES.Node[]>();

  constructor(private readonly program: ES.Program) {
    this.bindings = new Bindings(program);
    this.purity = new Purity(this.bindings.isDeclared, this.bindings.functionNamed);
    const pending: ES.Node[] = [program];
    for (const root of pending) walk(root, (node, path) => this.visit(node, path, pending));
  }

  private isUnused(node: ES.Node): boolean {
    const name = this.definedBy(node);
    return name !== undefined && !this.read.has(name);
  }

  /** Says whether it has changed anything. */
  prune(): boolean {
    let hasChanged = false;
    rewrite(this.program, (node, path) => {
      const replacement = this.replacementOf(node, path);
      hasChanged ||= replacement !== undefined;
      return replacement;
    });
    return hasChanged;
  }

  /** Says whether to go on into its children. */
  private visit(node: ES.Node, { key, parent }: Path, pending: ES.Node[]): boolean {
    if (!parent) return node.type !== "Identifier" || this.noteRead(node.name, pending);
    if (node.type === "Identifier") {
      const isSet = key === "id" || (key === "left" && this.assignedBy(parent.node) !== undefined);
      return isSet || this.noteRead(node.name, pending);
    }
    const isInLoopHead = node.type === "VariableDeclarator" && parent.parent?.node.type.startsWith("For");
    const name = isInLoopHead ? undefined : this.definedBy(node);
    if (name === undefined || this.read.has(name)) return !this.isRuledOut(key, parent.node);
    append(this.waiting, name, node);
    return false;
  }

  private noteRead(name: string, pending: ES.Node[]): true {
    if (!this.read.has(name)) pending.push(...(this.waiting.get(name) ?? []));
    this.read.add(name);
    return true;
  }

  private isRuledOut(key: string, parent: ES.Node): boolean {
    if (key !== "consequent" && key !== "alternate") return false;
    const test = parent.type === "IfStatement" ? this.settled(parent.test) : undefined;
    return test !== undefined && test !== (key === "consequent");
  }

  private settled(test: ES.Node): boolean | undefined {
    const holds = this.bindings.truthOf(test);
    return holds !== undefined && this.purity.isPure(test) ? holds : undefined;
  }

  /** The variable that a node only gives a value. */
  private definedBy(node: ES.Node): string | undefined {
    const { isPure } = this.purity;
    if (node.type !== "ExpressionStatement") return declaredBy(node, isPure);
    const name = this.assignedBy(node.expression);
    return name && isPure((node.expression as ES.AssignmentExpression).right) ? name : undefined;
  }

  private assignedBy(node: ES.Node): string | undefined {
    if (node.type !== "AssignmentExpression" || node.operator !== "=" || node.left.type !== "Identifier")
      return undefined;
    return this.bindings.isDeclared(node.left.name) ? node.left.name : undefined;
  }

  private replacementOf(node: ES.Node, path: Path): Replacement {
    const { key, parent } = path;
    const isListed = LISTS.test(parent!.node.type) && key !== "test";
    switch (node.type) {
      case "VariableDeclaration": {
        const declarations = node.declarations.filter((one) => !this.isUnused(one));
        if (!isListed || declarations.length === node.declarations.length) return undefined;
        return declarations.length > 0 ? { ...node, declarations } : [];
      }
      case "FunctionDeclaration":
      case "ClassDeclaration":
        return isListed && this.isUnused(node) ? [] : undefined;
      case "AssignmentExpression": {
        const name = this.assignedBy(node);
        return name !== undefined && !this.read.has(name) ? node.right : undefined;
      }
      case "IfStatement":
        return this.branch(node, isListed);
      case "ExpressionStatement":
      case "EmptyStatement":
      case "DebuggerStatement":
        if (node.type !== "DebuggerStatement" && !this.purity.isPure(node)) return undefined;
        return isListed ? [] : node.type === "EmptyStatement" ? undefined : { ...EMPTY };
      case "BlockStatement":
        return isListed && node.body.length === 0 ? [] : withoutUnreachable(node);
      default:
        // What is called gets its `this` from how it is written.
        return key === "callee" || parent!.node.type === "UnaryExpression" ? undefined : this.simplified(node, path);
    }
  }

  private branch(node: ES.IfStatement, isListed: boolean): Replacement {
    const test = this.settled(node.test);
    if (test === undefined) {
      if (isListed && this.purity.isPure(node)) return [];
      return node.alternate && this.purity.isPure(node.alternate) ? { ...node, alternate: null } : undefined;
    }
    const [taken, skipped] = test ? [node.consequent, node.alternate] : [node.alternate, node.consequent];
    const kept = [...declareVars(skipped), ...(taken ? [taken] : [])];
    return isListed ? kept : kept.length === 1 ? kept[0] : block(...kept);
  }

  private simplified(node: ES.Node, path: Path): Replacement {
    const { isPure } = this.purity;
    if (node.type === "ConditionalExpression") {
      const test = this.settled(node.test);
      return test === undefined ? undefined : test ? node.consequent : node.alternate;
    }
    if (node.type === "LogicalExpression") {
      const holds = node.operator === "??" ? undefined : this.bindings.truthOf(node.left);
      const left = holds === undefined ? this.bindings.known(node.left) : { value: holds };
      if (left && DECIDES[node.operator](left.value)) return node.left;
      return left && isPure(node.left) ? node.right : undefined;
    }
    if (node.type !== "SequenceExpression") return undefined;
    const last = isDiscarded(path) ? undefined : node.expressions.at(-1);
    const expressions = node.expressions.filter((item) => item === last || !isPure(item));
    if (expressions.length === node.expressions.length) return undefined;
    return expressions.length > 1 ? { ...node, expressions } : (expressions[0] ?? node.expressions.at(-1));
  }
}

/** A `var` is declared even by code that never runs. */
function declareVars(node: ES.Node | null | undefined): ES.Statement[] {
  return node ? varsIn(node).map((name) => declaration("var", identifier(name))) : [];
}

function withoutUnreachable(node: ES.BlockStatement): ES.BlockStatement | undefined {
  const end = node.body.findIndex(({ type }) => /^(?:Return|Throw|Break|Continue)Statement$/.test(type));
  const staysFor = (item: ES.Statement, place: number): boolean =>
    place <= end || item.type.endsWith("Declaration") || varsIn(item).length > 0;
  return end < 0 || node.body.every(staysFor) ? undefined : { ...node, body: node.body.filter(staysFor) };
}
