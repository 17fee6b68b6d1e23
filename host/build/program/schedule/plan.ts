import type { Drivers } from "../../../../runtime/activities/driver.ts";
import { realTask, type Driver } from "../../../../runtime/activities/task.ts";
import type { AnyActivity } from "../../../../runtime/model/activity.ts";
import type { AtomicModel } from "../../../../runtime/model/atomic.ts";
import { PASSIVE } from "../../../../runtime/model/context.ts";
import { pathOf, targetsIn, type Atom, type Network, type Port } from "../../../../runtime/network/network.ts";
import { property, propertyKey } from "../source-text.ts";
import type { Linker } from "../specialise/linker.ts";
import { code, type Code, type Due } from "../specialise/values.ts";

/** What an atom's handlers turn out to use. The board keeps nothing else. */
interface Usage {
  phase: boolean;
  elapsed: boolean;
  /** Its state is used as an object, and not only field by field. */
  wholeState: boolean;
  /** The phases that it enters. One that is computed counts as undefined. */
  readonly phases: Set<unknown>;
  /** The phases that it may rest in between instants, while it waits for a time and while it does not. */
  readonly resting: Readonly<Record<Exclude<Due, "now">, Set<unknown>>>;
  readonly due: Set<Due>;
  readonly sizes: Set<Port>;
  readonly items: Set<Port>;
  /** Its output function changes a variable. */
  outputAssigns: boolean;
  readonly sends: Map<Port, { readonly certain: boolean; readonly mayOverflow: boolean }>;
}

/** Keeps a task's activity from starting. */
export interface Guard {
  /** An expression that is true meanwhile. */
  readonly isLost: string;
  /** Whether the activity then fails as "disconnected". If so, `resume` does one that sets a level again. */
  readonly fails: boolean;
}

/** One atom's place in the generated module. */
export class AtomPlan {
  readonly model: AtomicModel;
  readonly usage: Usage;
  /** For a lasting activity: the variable that holds all the drivers, and its own place among them. */
  readonly driver: { readonly all: string; readonly place: number } | undefined;
  readonly activity: AnyActivity | undefined;
  /** The statement, if any, that sets the level which was last asked of a guarded activity. */
  readonly resumption: string;
  private readonly state: Record<string, unknown>;
  private readonly variables = new Map<string, string>();

  constructor(
    readonly atom: Atom,
    /** Its place in this network, which unlike its id does not depend on what other nodes run. */
    readonly index: number,
    private readonly linker: Linker,
    guard: Guard | undefined,
    twins: boolean,
    takePlace: () => number,
  ) {
    const real = twins ? undefined : atom.activity;
    const wanted = real?.isLevel && guard?.fails ? linker.variable(`${atom.name}_wanted`, undefined) : undefined;
    const activity = real && guard ? guarded(real, guard, wanted, linker) : real;
    this.resumption =
      wanted && real && "perform" in real
        ? `if (${wanted} !== undefined) ${linker.link(real.perform)}(${wanted});`
        : "";
    this.activity = activity;
    this.driver = activity && "start" in activity ? { all: linker.shared("drivers"), place: takePlace() } : undefined;
    const { all, place = 0 } = this.driver ?? {};
    const start: Drivers["start"] = () => undefined;
    const stop: Drivers["stop"] = () => undefined;
    if (all) for (const [name, part] of Object.entries({ start, stop })) linker.alias(part, `${all}.${name}`);
    const driver: Driver = { start: (argument, deadline) => start(place, argument, deadline), stop: () => stop(place) };
    this.model = activity ? realTask(activity, () => driver) : atom.model;
    this.state = this.model.createState(atom.params) as Record<string, unknown>;
    const isPlain =
      Object.getPrototypeOf(this.state) === Object.prototype &&
      Object.values(Object.getOwnPropertyDescriptors(this.state)).every(
        (field) => "value" in field && typeof field.value !== "function",
      );
    this.usage = {
      phase: false,
      elapsed: false,
      wholeState: !isPlain,
      phases: new Set(),
      resting: { later: new Set(), never: new Set() },
      due: new Set(),
      sizes: new Set(),
      items: new Set(),
      outputAssigns: false,
      sends: new Map(),
    };
  }

  /** This atom's variable for a purpose, declared on first use. */
  variable(purpose: string, initial: unknown = 0): string {
    if (!this.variables.has(purpose))
      this.variables.set(purpose, this.linker.variable(`${pathOf(this.atom)}_${purpose}`, initial));
    return this.variables.get(purpose)!;
  }

  field(name: string): Code {
    const { state } = this;
    const isObject = this.usage.wholeState;
    const key = `state ${name}`;
    if (!isObject && !this.variables.has(key))
      this.variables.set(key, this.linker.variable(`${this.atom.name}_${name}`, state[name]));
    return code(isObject ? property(this.wholeState().text, name) : this.variables.get(key)!, {
      variable: "state",
      list: ArrayBuffer.isView(state[name]),
    });
  }

  get fieldNames(): string[] {
    return Object.keys(this.state);
  }

  /** The state as one object. */
  snapshot(): string {
    if (this.usage.wholeState) return this.wholeState().text;
    return `{ ${this.fieldNames.map((name) => `${propertyKey(name)}: ${this.field(name).text}`).join(", ")} }`;
  }

  wholeState(): Code {
    this.usage.wholeState = true;
    return code(this.linker.link(this.state));
  }

  get isTask(): boolean {
    return this.atom.activity !== undefined;
  }

  /** Whether it is the task of an activity that takes time. */
  get lasts(): boolean {
    return this.atom.activity !== undefined && "start" in this.atom.activity;
  }

  get phase(): string {
    return this.variable("phase", PASSIVE);
  }

  /** Whether its phase between instants follows from whether it is due, and so needs no variable. */
  get impliesPhase(): boolean {
    return Object.values(this.usage.resting).every((phases) => phases.size <= 1 && !phases.has(undefined));
  }

  get hearsOnlyTasks(): boolean {
    return this.atom.tasks.length > 0 && this.model.inputs.length === 0;
  }

  /** The phase that its output function runs in, where that is known to be always the same. */
  get outputPhase(): unknown {
    const [only, ...others] = this.usage.phases;
    return this.hearsOnlyTasks && others.length === 0 ? only : undefined;
  }

  get lastTransition(): string {
    return this.variable("last");
  }

  /** Whether a change of phase can find an activity running. */
  get leavesActivities(): boolean {
    const { phases } = this.usage;
    return this.atom.tasks.length > 0 && (phases.size > 1 || phases.has(undefined));
  }

  /** Whether it can wait for a later instant, rather than only react within one. */
  get isTimed(): boolean {
    return this.usage.due.has("later");
  }
}

/** The atoms of a network, and the routes between them that are ever used. */
export class Plan {
  readonly atoms: readonly AtomPlan[];
  /** For each captured object that a handler changes, whose handler it is. */
  readonly writers = new Map<unknown, AtomPlan>();
  private readonly byAtom: ReadonlyMap<unknown, AtomPlan>;
  private readonly fed = new Map<Port, number>();

  constructor(
    readonly network: Network,
    linker: Linker,
    guardOf: (atom: Atom) => Guard | undefined = () => undefined,
    twins = false,
  ) {
    let drivers = 0;
    this.atoms = network.atoms.map(
      (atom, index) => new AtomPlan(atom, index, linker, guardOf(atom), twins, () => drivers++),
    );
    this.byAtom = new Map(this.atoms.map((plan) => [plan.atom, plan]));
  }

  of(atom: Port["owner"]): AtomPlan {
    return this.byAtom.get(atom)!;
  }

  /** The inputs that a message on `source` reaches, once for each path. */
  receivers(source: Port): Port[] {
    return targetsIn(this.network, source).filter((target) => this.byAtom.has(target.owner));
  }

  /** The indexes of the outlets that it reaches. */
  outlets(source: Port): number[] {
    return [source, ...source.targets].map((port) => this.network.outlets.indexOf(port)).filter((index) => index >= 0);
  }

  /** Notes that up to `count` messages can be sent on `source` in one step. */
  feed(source: Port, count: number): void {
    for (const input of this.receivers(source)) this.fed.set(input, this.capacityOf(input) + count);
  }

  capacityOf(input: Port): number {
    return this.fed.get(input) ?? 0;
  }

  fedInputs({ atom }: AtomPlan): Port[] {
    return atom.inputs.filter((input) => this.fed.has(input));
  }
}

/** The same activity, except that it does nothing while the link is lost. `wanted` keeps its last argument. */
function guarded(
  activity: AnyActivity,
  { isLost, fails }: Guard,
  wanted: string | undefined,
  linker: Linker,
): AnyActivity {
  const work = linker.link("perform" in activity ? activity.perform : activity.start);
  const standIn = (): undefined => undefined;
  const refusal = fails ? 'throw new Error("disconnected")' : "return";
  const body = `${wanted ? `${wanted} = $argument;` : ""} if (${isLost}) ${refusal}; return ${work}($argument);`;
  linker.alias(standIn, linker.hoist("guarded", "$argument", body));
  return "perform" in activity ? { ...activity, perform: standIn } : { ...activity, start: standIn };
}
