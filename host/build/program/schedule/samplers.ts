// Joins the generated module to board/devices/machine-samples.ts.
import type { Expression, Statement } from "estree";
import { createSamplers, type Samplers, type Sampling } from "../../../../board/devices/machine-samples.ts";
import type { Stepped } from "../../../../runtime/activities/arbiter.ts";
import type { Start } from "../../../../runtime/activities/work.ts";
import type { Atom, Port } from "../../../../runtime/network/network.ts";
import { Health } from "../../../../runtime/realtime/executor.ts";
import { isOwn } from "../../language/modules.ts";
import { asStatements, expression, identifier, statement, statements } from "../../language/tree.ts";
import { reflect, type AnyFunction } from "../reflect/reflection.ts";
import type { Instances } from "../specialise/instances.ts";
import type { Linker } from "../specialise/linker.ts";
import { code, namespace, type Value } from "../specialise/values.ts";
import type { Family } from "./families.ts";
import type { MachineStep } from "./machine-step.ts";
import type { Module } from "./module.ts";
import { typed } from "./narrowing.ts";

const CAUSE = identifier("$cause");

const isOnI2c = ({ activity }: Atom): boolean => activity?.wiring?.pins.sda?.use === "i2c-sda";
const isPackages = (fn: unknown): boolean => {
  const node = typeof fn === "function" && reflect(fn as AnyFunction)?.syntax.node;
  return node ? isOwn(node) : false;
};

/** Only the package's own sensors are known to start one job at a time, and to keep no reply. */
function isBuiltInSensor({ activity, parent }: Atom): boolean {
  const { steps } = (activity as { start?: Partial<Stepped> }).start ?? {};
  return steps !== undefined && [...steps, (parent as Atom).model.internal].every(isPackages);
}

/** The tasks whose drivers are machine code. */
export class MachineSamplers {
  private readonly samplers: Samplers;
  private readonly enter;

  private constructor(
    private readonly tasks: readonly Atom[],
    private readonly linker: Linker,
  ) {
    this.enter = linker.name("enterSample");
    const model = {} as Sampling;
    const inScript = (name: string, made: Expression): Value => code(linker.hoist(name, made));
    const members: Record<keyof Sampling, () => Value> = {
      post: () =>
        inScript(
          "post",
          expression`function (inlet, value) { "script Boolean()"; return ${this.executor}.post(inlet, value); }`,
        ),
      countLate: () =>
        inScript("countLate", expression`function () { "rare"; ${this.executor}.health[${Health.lateOutcomes}]++; }`),
      enter: () => code(this.enter),
    };
    linker.aliases.set(model, namespace("the model", members));
    const starts = tasks.map(({ activity }) => (activity as { start: Start<unknown> }).start);
    this.samplers = createSamplers(starts, model);
  }

  /** It is all of a board's I2C chips or none, since they have to share an arbiter. */
  static among(families: ReadonlyMap<Instances, Family>, linker: Linker): MachineSamplers | undefined {
    const found = [...families].flatMap(([{ isNative }, family]) =>
      family.flat().flatMap((task) => (isOnI2c(task) ? { task, fits: isNative && isBuiltInSensor(task) } : [])),
    );
    if (found.length === 0 || !found.every(({ fits }) => fits)) return undefined;
    return new MachineSamplers(
      found.map(({ task }) => task),
      linker,
    );
  }

  has(task: Atom): boolean {
    return this.tasks.includes(task);
  }

  /** A call for the present instance of some tasks. */
  call(name: "start" | "stop", tasks: readonly Atom[], instances: Instances, deadline?: Expression): Expression {
    const task = instances.nodeOf(tasks.map((atom) => this.tasks.indexOf(atom)));
    return expression`${this.linker.link(this.samplers[name])}(${task}, ${deadline ?? []})`;
  }

  /** Declares the way of their outcomes into the model, and gives what has to run as that starts. */
  declare({ plan, agenda }: Module, step: MachineStep): Statement[] {
    const { linker, tasks, samplers } = this;
    const cases = plan.kinds
      .filter(({ atom }) => this.has(atom))
      .map((kind) => {
        const { atom, atoms, instances } = kind;
        const first = tasks.indexOf(atom);
        const [result, failure] = atom.outputs;
        const slot = instances.nodeOf(atoms.map((task) => samplers.latest[tasks.indexOf(task)]));
        const sending = (port: Port, value: Expression): Statement[] =>
          asStatements(step.deliver(instances, kind.portsLike(port), typed(port.type, value, linker)));
        const body = statements`
          if (${CAUSE} === undefined) { ${sending(result!, expression`${slot}.reading`)} }
          else { ${sending(failure!, CAUSE)} }`;
        const send = instances.declare("outcome", [CAUSE], body, kind.directive);
        const args = instances.arguments([CAUSE], expression`$task - ${first} | 0`);
        return statement`if ($task >= ${first} && $task < ${first + atoms.length}) ${send}(${args})`;
      });
    linker.declareFunction(
      this.enter,
      expression`function ($task, ${CAUSE}, $time) { ${agenda.now} = $time; ${cases}; ${step.inputStep()} }`,
    );
    return statements`${this.executor} = $executor()`;
  }

  private get executor(): Expression {
    return this.linker.shared("executor");
  }
}
