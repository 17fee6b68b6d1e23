// From the intermediate form to the graph.

import {
  addressNode,
  Block,
  Edge,
  EQUAL,
  Exit,
  findDominators,
  GREATER,
  helperNode,
  LESS,
  Node,
  Procedure,
  survey,
  UNORDERED,
  UNSET,
  withResults,
  wordNode,
} from "../graph.ts";
import type * as ir from "../../ir.ts";
import { Definitions } from "./definitions.ts";

const DOUBLE_HELPERS = { "+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "remainder" } as const;

const OUTCOMES = {
  "===": EQUAL,
  "!==": LESS | GREATER,
  "<": LESS,
  "<=": LESS | EQUAL,
  ">": GREATER,
  ">=": GREATER | EQUAL,
  below: LESS,
} as const;

const wordsIn = (width: ir.Width): number => (width === "double" ? 2 : 1);

/** `procedureOf` gives a callee, of which it must be known whether it returns and whether it throws. */
export function translate(routine: ir.Routine, procedureOf: (callee: ir.Routine) => Procedure): Procedure {
  return new Translator(routine, procedureOf).procedure;
}

class Translator {
  readonly procedure: Procedure;
  private readonly blocks = new Map<ir.Block, Block>();
  private readonly variables = new Map<ir.Variable, Definitions[]>();
  /** Stand-ins for values that come from other blocks. */
  private readonly reads: { standIn: Node; variable: Definitions; block: Block }[] = [];
  private block: Block;
  private owner: string | undefined;

  constructor(
    routine: ir.Routine,
    private readonly procedureOf: (callee: ir.Routine) => Procedure,
  ) {
    const resultCount = routine.results.reduce((sum, width) => sum + wordsIn(width), 0);
    this.procedure = new Procedure(routine.name, resultCount);
    const start = (this.block = this.procedure.start);
    for (const parameter of routine.parameters) {
      for (const half of this.halvesOf(parameter)) half.assign(start, start.addParameter());
    }
    start.exit.owner = routine.start.owner;
    start.jumpTo(this.blockOf(routine.start));
    for (const [source, block] of this.blocks) this.translateBlock(source, block);

    survey(this.procedure);
    findDominators(this.procedure);
    for (const { standIn, variable, block } of this.reads) standIn.replacement = variable.atStartOf(block);
  }

  private blockOf(source: ir.Block): Block {
    let block = this.blocks.get(source);
    if (!block) this.blocks.set(source, (block = new Block()));
    return block;
  }

  private halvesOf(variable: ir.Variable): Definitions[] {
    let halves = this.variables.get(variable);
    if (!halves) {
      halves = variable.width === "double" ? [new Definitions(), new Definitions()] : [new Definitions()];
      this.variables.set(variable, halves);
    }
    return halves;
  }

  private read(operand: ir.Operand): Node[] {
    if (operand.kind === "word") return [wordNode(operand.value)];
    if (operand.kind === "double") return [wordNode(operand.low), wordNode(operand.high)];
    if (operand.kind === "address") return [addressNode(operand.of, operand.offset)];
    return this.halvesOf(operand).map((variable) => {
      const local = variable.assignedIn(this.block);
      if (local) return local;
      const standIn = new Node("unset");
      this.reads.push({ standIn, variable, block: this.block });
      return standIn;
    });
  }

  private readAll(operands: readonly ir.Operand[]): Node[] {
    const words: Node[] = [];
    for (const operand of operands) words.push(...this.read(operand));
    return words;
  }

  private assign(variable: ir.Variable, words: readonly Node[], from = 0): void {
    for (const half of this.halvesOf(variable)) half.assign(this.block, words[from++]!);
  }

  private assignAll(variables: readonly ir.Variable[], words: readonly Node[]): void {
    let from = 0;
    for (const variable of variables) {
      this.assign(variable, words, from);
      from += wordsIn(variable.width);
    }
  }

  private add(node: Node): Node {
    node.owner = this.owner;
    this.block.nodes.push(node);
    return node;
  }

  private end(exit: Exit): void {
    exit.owner = this.owner;
    this.block.exit = exit;
  }

  private edgeTo(source: ir.Block): Edge {
    return new Edge(this.block, this.blockOf(source));
  }

  private translateBlock(source: ir.Block, block: Block): void {
    this.block = block;
    this.owner = source.owner;
    for (const instruction of source.instructions) this.translateInstruction(instruction, source.handler);
    this.end(this.translateExit(source.exit, source.handler));
  }

  private translateInstruction(instruction: ir.Instruction, handler: ir.Block | undefined): void {
    switch (instruction.kind) {
      case "move": {
        this.assign(instruction.to, this.read(instruction.from));
        return;
      }
      case "pair": {
        this.assign(instruction.to, this.readAll([instruction.low, instruction.high]));
        return;
      }
      case "binary": {
        const { to, operator } = instruction;
        const args = this.readAll([instruction.left, instruction.right]);
        if (to.width === "double") {
          this.assign(to, this.add(helperNode(DOUBLE_HELPERS[operator as ir.DoubleOperator], args, 2)).results);
          return;
        }
        if (operator !== "/" && operator !== "%") {
          this.assign(to, [this.add(new Node(operator, args))]);
          return;
        }
        this.assign(to, this.add(helperNode("divideWords", args, 2)).results, operator === "/" ? 0 : 1);
        return;
      }
      case "unary": {
        const { to, operator } = instruction;
        const args = this.read(instruction.operand);
        if (operator === "low" || operator === "high") {
          this.assign(to, args, operator === "low" ? 0 : 1);
          return;
        }
        this.assign(to, this.add(helperNode(operator, args, wordsIn(to.width))).results);
        return;
      }
      case "load":
      case "store": {
        this.translateAccess(instruction);
        return;
      }
      case "call": {
        const call = new Node("call", this.readAll(instruction.args));
        call.callee = this.procedureOf(instruction.callee);
        this.add(withResults(call, call.callee.resultCount));
        if (handler && call.callee.throws) {
          const rest = new Block();
          this.end(new Exit("guard", [], [new Edge(this.block, rest), this.edgeTo(handler)]));
          this.block = rest;
        }
        this.assignAll(instruction.to, call.results);
        return;
      }
      case "callOut": {
        const args: Node[] = [];
        for (const arg of instruction.args) {
          // C puts a double in an even pair of registers or words of the stack.
          if (arg.width === "double" && args.length % 2 === 1) args.push(UNSET);
          args.push(...this.read(arg));
        }
        const call = new Node("callOut", [...args, ...this.read(instruction.target)]);
        this.assignAll(instruction.to, this.add(withResults(call, 2)).results);
        return;
      }
    }
  }

  private translateAccess(instruction: ir.Instruction & { kind: "load" | "store" }): void {
    const { kind, element, offset } = instruction;
    const base = this.read(instruction.base)[0]!;
    const access = (args: Node[], half: number): Node => {
      const node = this.add(new Node(kind, args));
      node.element = element === "double" ? "word" : element;
      node.value = offset + 4 * half;
      return node;
    };
    if (kind === "store") this.read(instruction.value).forEach((value, half) => access([base, value], half));
    else
      this.assign(instruction.to, element === "double" ? [access([base], 0), access([base], 1)] : [access([base], 0)]);
  }

  private translateExit(exit: ir.Exit, handler: ir.Block | undefined): Exit {
    switch (exit.kind) {
      case "jump":
        return new Exit("jump", [], [this.edgeTo(exit.to)]);
      case "branch": {
        const { comparison, left, right } = exit;
        const branch = new Exit("branch", this.readAll([left, right]), [this.edgeTo(exit.yes), this.edgeTo(exit.no)]);
        branch.domain = left.width === "double" ? "double" : comparison === "below" ? "unsigned" : "signed";
        branch.outcomes = OUTCOMES[comparison] | (left.width === "double" && comparison === "!==" ? UNORDERED : 0);
        return branch;
      }
      case "switch": {
        const edges = [...exit.cases.values()].map((to) => this.edgeTo(to));
        const choice = new Exit(edges.length > 0 ? "switch" : "unreachable", this.read(exit.on), edges);
        choice.keys = [...exit.cases.keys()].map((key) => [key]);
        return choice;
      }
      case "return":
        return new Exit("return", this.readAll(exit.values));
      case "throw":
        return handler ? new Exit("jump", [], [this.edgeTo(handler)]) : new Exit("throw");
      default:
        return new Exit(exit.kind);
    }
  }
}
