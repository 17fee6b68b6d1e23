// Puts counters into a script, which tell how much reading and searching Espruino would have done to run it.
import type { Node as Positioned, Token } from "acorn";
import type * as ES from "estree";
import { analyzeScopes } from "../../build/language/names.ts";
import { isCall, isFunction, isString, keyOf, parseProgram, walk, type Path } from "../../build/language/tree.ts";
import { add, addAll, type Work } from "./costs.ts";

/** A statement, a branch or a function's body: code that runs as a whole, apart from the stretches within it. */
interface Stretch {
  readonly node: ES.Node;
  readonly outer: number | undefined;
  /** What running it takes, and what passing over it takes. */
  readonly running: Work;
  readonly passing: Work;
}

export interface Statement {
  readonly start: number;
  readonly end: number;
  readonly work: Work;
}

const NOWHERE = { start: 0, end: 0 };

/** The globals by which the script counts. Each loop spends from the second, and throws when that is used up. */
export const COUNTS = "$counts";
export const FUEL = "$fuel";

const STRETCH_KEYS = /^(body|consequent|alternate|block|finalizer)$/;
const LOOP = /^(While|DoWhile|For|ForIn|ForOf)Statement$/;
const KINDS: Readonly<Partial<Record<string, keyof Work>>> = {
  CallExpression: "call",
  NewExpression: "call",
  MemberExpression: "member",
  BinaryExpression: "operation",
  UnaryExpression: "operation",
  AssignmentExpression: "assignment",
  UpdateExpression: "update",
  VariableDeclarator: "local",
  Property: "item",
  Literal: "literal",
};

const at = (node: ES.Node): Positioned => node as Positioned;

export class Counters {
  readonly counts: number[] = [];
  private readonly stretches: Stretch[] = [];
  private firmwareStretches = 0;
  globalCount = 0;

  /** Returns a script that does the same, and counts. */
  instrument(code: string): string {
    const tokens: Token[] = [];
    const program = parseProgram(code, { onToken: tokens, ranges: true, allowReturnOutsideFunction: true });
    const tokensIn = tokenCounter(tokens, code.length);
    const searches = this.searchesIn(program);
    const insertions: [position: number, text: string][] = [];
    const owners = new Map<ES.Node | undefined, number>();

    walk(program, (node, path) => {
      let owner = owners.get(path.parent?.node);
      if (owner === undefined || beginsStretch(path)) {
        const stretch = stretchOf(path, owner, tokensIn);
        const outer = owner === undefined ? {} : this.stretches[owner]!.running;
        add(outer, "token", -tokensIn(node));
        add(outer, "character", at(node).start - at(node).end);
        owner = this.stretches.push(stretch) - 1;
        this.counts.push(0);
        insertions.push(...countersFor(path, owner));
      }
      owners.set(node, owner);
      const { running } = this.stretches[owner]!;
      const kind = KINDS[node.type];
      if (kind) add(running, kind);
      if (node.type === "MemberExpression" && keyOf(node) === "length") add(running, "length");
      if (node.type === "BinaryExpression" && node.operator === "+" && isText(node)) add(running, "joined");
      if (isCall(node)) add(running, "argument", node.arguments.length);
      if (isString(node)) add(running, "text", node.value.length + 1);
      if (node.type === "ArrayExpression") add(running, "item", node.elements.length + 1);
      if (isFunction(node)) add(running, "item", node.params.length + 3);
      if (node.type === "Literal" && typeof node.value === "number" && /[.e]/.test(node.raw!)) {
        add(running, "digit", node.raw!.length);
      }
      for (const [search, amount] of searches.get(node) ?? []) add(running, search, amount);
    });
    this.firmwareStretches ||= this.stretches.length;
    return spliced(code, insertions);
  }

  /** What each stretch has cost since the counts were last cleared. A module's have no place in the firmware. */
  statements(): Statement[] {
    return this.stretches.flatMap(({ node, outer, running, passing }, index) => {
      const count = this.counts[index]!;
      const reached = outer === undefined ? 0 : this.counts[outer]!;
      if (count + reached === 0) return [];
      const work: Work = {};
      addAll(work, running, count);
      addAll(work, passing, running.entry ? reached : Math.max(reached - count, 0));
      return { ...(index < this.firmwareStretches ? { start: at(node).start, end: at(node).end } : NOWHERE), work };
    });
  }

  /** Espruino finds a variable by going down the list of each scope in turn, and only then looks for a built-in. */
  private searchesIn(program: ES.Program): Map<ES.Node, [keyof Work, number][]> {
    const { scopes } = analyzeScopes(program);
    const searches = new Map<ES.Node, [keyof Work, number][]>();
    const isFirmware = this.stretches.length === 0;
    if (isFirmware) this.globalCount = scopes[1]!.variables.length;
    for (const { identifier, from, resolved } of scopes.flatMap(({ references }) => references)) {
      if (identifier.name === "undefined") continue;
      let steps = resolved ? resolved.scope.variables.indexOf(resolved) : isFirmware ? 0 : this.globalCount;
      let lists = 1;
      for (let scope = from; scope.upper && scope !== resolved?.scope; scope = scope.upper) {
        steps += scope.variables.length;
        if (scope.type === "function") lists++;
      }
      searches.set(identifier, [
        ["scope", lists],
        ["step", steps],
        [resolved ? "variable" : "builtIn", 1],
      ]);
    }
    return searches;
  }
}

function isText(node: ES.Node): boolean {
  return node.type === "BinaryExpression"
    ? node.operator === "+" && [node.left, node.right].some(isText)
    : isString(node);
}

function beginsStretch({ node, key, parent }: Path): boolean {
  const { type } = parent!.node;
  if (type === "LogicalExpression") return key === "right";
  if (LOOP.test(type) && (key === "test" || key === "update")) return true;
  return STRETCH_KEYS.test(key) && !/^Class(Body|Declaration|Expression)$/.test(type) && node.type !== "ClassBody";
}

/** Code in braces is passed over by counting them. Any other is parsed, without being run. */
function stretchOf(path: Path, outer: number | undefined, tokensIn: (node: ES.Node) => number): Stretch {
  const { node, parent } = path;
  const [token, character] = [tokensIn(node), at(node).end - at(node).start];
  const running: Work = { token, character };
  if (parent && isFunction(parent.node)) Object.assign(running, { entry: 1, parameter: parent.node.params.length });
  else if (parent && LOOP.test(parent.node.type) && path.key === "body") running.round = 1;
  let parsed = 0;
  if (parent && !parent.node.type.endsWith("BlockStatement") && parent.parent && node.type !== "BlockStatement") {
    parsed = token;
    walk(node, (inner) => inner.type !== "BlockStatement" || ((parsed -= tokensIn(inner)), false));
  }
  return { node, outer, running, passing: { character, parsed, skipped: token - parsed } };
}

function countersFor({ node, key, parent }: Path, index: number): [number, string][] {
  const { start, end } = at(node);
  const count = `${COUNTS}[${index}]++`;
  const statements = parent && LOOP.test(parent.node.type) ? `${count};if(--${FUEL}<0)throw 0;` : `${count};`;
  const isListed = !parent || Array.isArray((parent.node as unknown as Record<string, unknown>)[key]);
  if (node.type === "BlockStatement") return [[start + 1, statements]];
  if (isListed) return [[start, statements]];
  const isStatement = /(Statement|Declaration)$/.test(node.type);
  return [
    [start, isStatement ? `{${statements}` : `(${count},`],
    [end, isStatement ? "}" : ")"],
  ];
}

/** At one place, what closes comes before what opens, and the innermost closes first. */
function spliced(code: string, insertions: readonly [number, string][]): string {
  const texts = new Map<number, string>();
  for (const [position, text] of insertions) {
    const others = texts.get(position) ?? "";
    texts.set(position, text.length === 1 ? text + others : others + text);
  }
  const positions = [...texts.keys()].sort((one, other) => one - other);
  const pieces = positions.map((position, index) => texts.get(position)! + code.slice(position, positions[index + 1]));
  return code.slice(0, positions[0]) + pieces.join("");
}

function tokenCounter(tokens: readonly Token[], length: number): (node: ES.Node) => number {
  const before = new Uint32Array(length + 2);
  for (const { start } of tokens) before[start + 1] = 1;
  for (let position = 1; position <= length; position++) before[position]! += before[position - 1]!;
  return (node) => before[at(node).end]! - before[at(node).start]!;
}
