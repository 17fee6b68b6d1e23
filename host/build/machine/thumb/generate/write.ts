// Writes the instructions of a procedure whose values have their homes.

import { call, Item, Label } from "../code.ts";
import { type Block, type Edge, isAccess, isLoopHead, type Node, type Procedure, sameNodes } from "../graph.ts";
import * as thumb from "../instructions.ts";
import { CATCHER } from "../library/entry.ts";
import { writeAccess } from "./accesses.ts";
import {
  FIRST_ON_STACK,
  isGuarded,
  REGISTER_COUNT,
  type Signature,
  type Signatures,
  stackWordsOf,
  usualPositions,
} from "./convention.ts";
import type { Frame } from "./frame.ts";
import type { Location } from "./life.ts";
import { type Lifetimes, MOMENTS, RUNS, WRITES } from "./lifetimes.ts";
import { Machine, type Step } from "./machine.ts";
import { moveAll } from "./moves.ts";
import { conditionOf, setsFlags, writeComparison, writeOperation } from "./operations.ts";
import { tableStart } from "./prepare.ts";

/** Instructions that run in a row, and where control goes after them. */
export class Run<Content = Item> {
  readonly label = new Label();
  steps: Content[] = [];
  /** A branch's or a landing's target is the first of `next`, and otherwise it goes on to the second. */
  ending: "jump" | "branch" | "landing" | "table" | "return" | "stop" = "stop";
  /** The condition of a branch, or the register of a table. */
  operand = 0;
  next: Run<Content>[] = [];
  owner: string | undefined = undefined;
}

type Knowledge = Pick<Machine, "holds" | "compared">;

export class Writer {
  readonly runs: Run<Step>[] = [];
  readonly machine: Machine;
  private readonly firstRuns: Run<Step>[];
  /** By a block's index, what is known on all the edges into it so far. */
  private readonly arrivals: (Knowledge | undefined)[] = [];
  private run!: Run<Step>;

  constructor(
    procedure: Procedure,
    private readonly lifetimes: Lifetimes,
    private readonly occupied: Uint8Array,
    private readonly frame: Frame,
    private readonly signatures: Signatures,
  ) {
    this.machine = new Machine(lifetimes.lives, signatures.library.label("constants"));
    this.firstRuns = procedure.blocks.map(() => new Run<Step>());
    for (const block of procedure.blocks) this.writeBlock(block);
  }

  private begin(run: Run<Step>): void {
    this.runs.push((this.run = run));
    this.machine.steps = run.steps;
  }

  private end(run: Run<Step>, ending: Run["ending"], next: Run<Step>[] = [], operand = 0): void {
    Object.assign(run, { ending, next, operand, owner: this.machine.owner });
  }

  private writeBlock(block: Block): void {
    const { machine } = this;
    this.begin(this.firstRuns[block.index]!);
    const known = isLoopHead(block) ? undefined : this.arrivals[block.index];
    machine.holds = known?.holds ?? [];
    machine.compared = known?.compared;
    machine.flagsOf = undefined;
    if (block.index === 0) {
      machine.owner = block.nodes[0]?.owner ?? block.exit.owner;
      this.receive(block.parameters, usualPositions(block.parameters.length), "incoming", 0);
    }
    let moment = this.lifetimes.momentOf(block, 0);
    block.nodes.forEach((node, index) => {
      machine.owner = node.owner;
      const signature = this.signatures.of(node, block);
      if (signature) this.writeCallNode(node, signature, block, moment);
      else this.writeSimple(node, block.nodes[index + 1], moment);
      moment += MOMENTS;
    });
    machine.owner = block.exit.owner;
    this.writeExit(block, moment);
  }

  private writeSimple(node: Node, next: Node | undefined, moment: number): void {
    const { machine } = this;
    machine.busy = this.occupied[moment]!;
    machine.protect(node.args);
    if (node.operation === "setCatcher") {
      machine.emit(thumb.move(CATCHER, machine.obtain(node.args[0]!)));
      return;
    }

    const home = machine.homeOf(node);
    const liveAfter = this.occupied[moment + WRITES]!;
    const resultIn = (preferred: number): number => {
      if (typeof home === "number") return home;
      const { busy } = machine;
      machine.busy = liveAfter;
      const register = machine.scratch(preferred >= 0 ? preferred : undefined);
      machine.busy |= busy;
      return register;
    };
    let register: number;
    if (isAccess(node)) register = writeAccess(machine, node, { next, liveAfter, resultIn });
    else if (node.operation === "getCatcher") machine.emit(thumb.move((register = resultIn(-1)), CATCHER));
    else {
      register = writeOperation(machine, node, typeof home === "number" ? home : undefined, resultIn);
      machine.flagsOf = setsFlags((machine.steps.at(-1) as Item).value) ? node : undefined;
    }
    if (home === undefined) return;
    machine.set(register, node);
    if (typeof home === "object") machine.access("str", register, home);
  }

  private locate(position: number, area: "incoming" | "outgoing"): Location {
    return position < FIRST_ON_STACK ? position : this.frame.slot(area, position - FIRST_ON_STACK);
  }

  private send(
    values: readonly Node[],
    positions: readonly number[],
    area: "incoming" | "outgoing",
    kept: number,
  ): void {
    const moves = values.map((value, index) => ({ value, to: this.locate(positions[index]!, area) }));
    moveAll(this.machine, moves, kept);
  }

  private receive(
    values: readonly Node[],
    positions: readonly number[],
    area: "incoming" | "outgoing",
    moment: number,
  ): void {
    const { machine } = this;
    const moves = values.flatMap((value, index) => {
      const [from, to] = [this.locate(positions[index]!, area), machine.homeOf(value)];
      if (typeof from === "number") machine.holds[from] = value;
      return to === undefined ? [] : { value, from, to };
    });
    moveAll(machine, moves, this.occupied[moment]!);
  }

  private writeCall(args: readonly Node[], signature: Signature, moment: number, isCaught = false): Item {
    const { machine, frame } = this;
    this.send(args, signature.parameters, "outgoing", this.occupied[moment + RUNS]!);
    if (isCaught) machine.emit(thumb.move(CATCHER, thumb.SP));
    const item = signature.label ? call(signature.label) : new Item("plain", thumb.blx(signature.parameters.at(-1)!));
    item.usesFrame = isCaught || stackWordsOf(signature) > 0;
    machine.add(item);
    for (let register = 0; register < REGISTER_COUNT; register++) {
      if (signature.clobbers & (1 << register)) machine.set(register, undefined);
    }
    frame.noteCall(signature);
    return item;
  }

  private writeCallNode(node: Node, signature: Signature, block: Block, moment: number): void {
    const isCaught = isGuarded(node, block);
    const item = this.writeCall(node.args, signature, moment, isCaught);
    item.isFinal = node.callee?.returns === false && !isCaught;
    if (isCaught) {
      const [calling, onReturn] = [this.run, new Run<Step>()];
      this.end(calling, "landing", [this.writeEdge(block.exit.edges[1]!), onReturn]);
      this.begin(onReturn);
    }
    this.receive(node.results, signature.results, "outgoing", moment + WRITES);
  }

  /** Writes the moves of an edge as a run of their own, and leaves what is known as it was. */
  private writeEdge({ to, args }: Edge): Run<Step> {
    const { machine } = this;
    const { holds, compared } = machine;
    const run = new Run<Step>();
    this.begin(run);
    machine.holds = [...holds];
    const moves = args.map((value, index) => ({ value, to: machine.homeOf(to.parameters[index]!)! }));
    moveAll(machine, moves, this.occupied[this.lifetimes.starts[to.index]!]!);
    this.end(run, "jump", [this.firstRuns[to.index]!]);

    const other = this.arrivals[to.index];
    this.arrivals[to.index] = other
      ? {
          holds: other.holds.map((value, register) => (value === machine.holds[register] ? value : undefined)),
          compared: undefined,
        }
      : { holds: machine.holds, compared: machine.compared };
    Object.assign(machine, { holds, compared });
    return run;
  }

  private writeExit({ exit }: Block, moment: number): void {
    const { machine, run } = this;
    machine.busy = this.occupied[moment]!;
    machine.protect(exit.args);
    switch (exit.kind) {
      case "jump":
      case "guard": {
        this.end(run, "jump", [this.writeEdge(exit.edges[0]!)]);
        return;
      }
      case "branch": {
        let condition = conditionOf(exit);
        const { compared } = machine;
        if (!compared || compared.helper !== exit.helper || !sameNodes(compared.args, exit.args)) {
          if (exit.helper) {
            this.writeCall(exit.args, this.signatures.ofHelper(exit.helper, exit.args.length), moment);
            machine.compared = exit;
          } else condition = writeComparison(machine, exit);
        }
        this.end(
          run,
          "branch",
          exit.edges.map((edge) => this.writeEdge(edge)),
          condition,
        );
        return;
      }
      case "switch": {
        const key = machine.obtain(exit.args[0]!);
        const register = this.occupied[moment + WRITES]! & (1 << key) || key === thumb.R7 ? machine.scratch() : key;
        if (register !== key) machine.emit(thumb.move(register, key));
        const least = tableStart(exit.keys!);
        if (least > 0) machine.addByte(register, -least);
        machine.set(register, undefined);
        machine.compared = undefined;
        const runs = exit.edges.map((edge) => this.writeEdge(edge));
        const table: (Run<Step> | undefined)[] = [];
        exit.keys!.forEach((keys, index) => keys.forEach((each) => (table[each - least] = runs[index]!)));
        this.end(
          run,
          "table",
          Array.from(table, (each) => each ?? runs[0]!),
          register,
        );
        return;
      }
      case "return":
        this.send(exit.args, usualPositions(exit.args.length), "incoming", 0);
        {
          this.end(run, "return");
          return;
        }
      case "throw":
      case "abandon":
        machine.add(Object.assign(call(this.signatures.library.label(exit.kind)), { isFinal: true }));
        {
          this.end(run, "stop");
          return;
        }
      case "unreachable": {
        this.end(run, "stop");
        return;
      }
    }
  }
}
