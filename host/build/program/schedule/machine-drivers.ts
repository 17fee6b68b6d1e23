// Joins the generated module to the drivers in board/devices/machine.
import type { Expression, Identifier, Statement } from "estree";
import { WATCHING } from "../../../../board/devices/digital.ts";
import type { Driven, MachineDrivers } from "../../../../board/devices/machine/drivers.ts";
import { createEdgeDrivers } from "../../../../board/devices/machine/edges.ts";
import { createSampleDrivers } from "../../../../board/devices/machine/samples.ts";
import type { Stepped } from "../../../../runtime/activities/arbiter.ts";
import { workOf } from "../../../../runtime/activities/work.ts";
import type { Lasting } from "../../../../runtime/model/activity.ts";
import type { Atom, Port } from "../../../../runtime/network/network.ts";
import { isOwn } from "../../language/modules.ts";
import { asStatements, expression, identifier, statement, statements } from "../../language/tree.ts";
import { reflect, type AnyFunction } from "../reflect/reflection.ts";
import type { Instances } from "../specialise/instances.ts";
import type { Linker } from "../specialise/linker.ts";
import { code, namespace, type Value } from "../specialise/values.ts";
import type { Family } from "./families.ts";
import type { Kind } from "./kind.ts";
import type { MachineStep } from "./machine-step.ts";
import type { Module } from "./module.ts";
import { typed } from "./narrowing.ts";

const CAUSE = identifier("$cause");

const lastingOf = ({ activity }: Atom): Lasting<never, unknown> | undefined =>
  activity && "start" in activity && !activity.makeSafe ? activity : undefined;

const isOnI2c = ({ activity }: Atom): boolean => activity?.wiring?.pins.sda?.use === "i2c-sda";

function isBuiltIn(fn: unknown): boolean {
  const node = typeof fn === "function" && reflect(fn as AnyFunction)?.syntax.node;
  return node ? isOwn(node) : false;
}

/** Only the package's own sensors are known to start one job at a time, and to keep no reply. */
function isBuiltInSensor(task: Atom): boolean {
  const steps = (lastingOf(task)?.start as Partial<Stepped> | undefined)?.steps;
  return steps !== undefined && [...steps, (task.parent as Atom).model.internal].every(isBuiltIn);
}

function watchesEdges(task: Atom): boolean {
  const activity = lastingOf(task);
  return activity !== undefined && workOf(activity).work === WATCHING;
}

/** The groups of tasks whose drivers can be machine code. */
export function drivenGroups(families: ReadonlyMap<Instances, Family>, linker: Linker): DrivenGroup[] {
  // Each list is one kind's atoms.
  const kinds = [...families].flatMap(([{ isNative }, family]) =>
    family[0]!.map((_, role) => ({ isNative, tasks: family.map((household) => household[role]!) })),
  );
  const sampled = kinds.filter(({ tasks }) => tasks.some(isOnI2c));
  // It is all of a board's I2C chips or none, since they have to share an arbiter.
  const areAllBuiltIn = sampled.every(({ isNative, tasks }) => isNative && tasks.every(isBuiltInSensor));
  const watched = kinds.filter(({ isNative, tasks }) => isNative && tasks.every(watchesEdges));
  const groupOf = (some: typeof kinds, create: typeof createEdgeDrivers): DrivenGroup[] =>
    some.length > 0
      ? [
          new DrivenGroup(
            some.flatMap(({ tasks }) => tasks),
            create,
            linker,
          ),
        ]
      : [];
  return [...groupOf(areAllBuiltIn ? sampled : [], createSampleDrivers), ...groupOf(watched, createEdgeDrivers)];
}

export class DrivenGroup {
  private readonly drivers: MachineDrivers;
  private readonly enter: Identifier;

  /** @param tasks Those of one kind are together. */
  constructor(
    readonly tasks: readonly Atom[],
    create: (activities: readonly Lasting<never, unknown>[], model: Driven) => MachineDrivers,
    private readonly linker: Linker,
  ) {
    this.enter = linker.name("enter");
    const model = {} as Driven;
    const members: Record<keyof Driven, () => Value> = {
      executor: () => code(linker.shared("executor")),
      enter: () => code(this.enter),
    };
    linker.aliases.set(model, namespace("the model", members));
    this.drivers = create(
      tasks.map((task) => lastingOf(task)!),
      model,
    );
  }

  /** A call for the present instance of a kind. */
  call(name: "start" | "stop", { atoms, instances }: Kind, deadline?: Expression): Expression {
    const task = instances.nodeOf(atoms.map((atom) => this.tasks.indexOf(atom)));
    return expression`${this.linker.link(this.drivers[name])}(${task}, ${deadline ?? []})`;
  }

  /** Declares the way of the outcomes into the model, and gives what has to run as that starts. */
  declare({ plan, agenda }: Module, step: MachineStep): Statement[] {
    const cases = plan.kinds.filter(({ setting }) => setting.driven === this).map((kind) => this.caseOf(kind, step));
    this.linker.declareFunction(
      this.enter,
      expression`function ($task, ${CAUSE}, $time) { ${agenda.now} = $time; ${cases}; ${step.inputStep()} }`,
    );
    return statements`${this.linker.shared("executor")} = $executor()`;
  }

  private caseOf(kind: Kind, step: MachineStep): Statement {
    const { atom, atoms, instances } = kind;
    const first = this.tasks.indexOf(atom);
    const [result, failure] = atom.outputs;
    const latest = instances.nodeOf(this.drivers.latest.slice(first, first + atoms.length));
    const sending = (port: Port, value: Expression): Statement[] =>
      asStatements(step.deliver(instances, kind.portsLike(port), typed(port.type, value, this.linker)));
    const body = statements`
      if (${CAUSE} === undefined) { ${sending(result!, expression`${latest}.result`)} }
      else { ${sending(failure!, CAUSE)} }`;
    const send = instances.declare("outcome", [CAUSE], body, kind.directive);
    const args = instances.arguments([CAUSE], expression`$task - ${first} | 0`);
    if (atoms.length === this.tasks.length) return statement`${send}(${args})`;
    return statement`if ($task >= ${first} && $task < ${first + atoms.length}) ${send}(${args})`;
  }
}
