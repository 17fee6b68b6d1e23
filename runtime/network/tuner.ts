// A tunable parameter is the state of a hidden atom, which a root input sets. So to the engines, the link and
// a recording, a change is an input like any other.
import { UserError } from "../errors.ts";
import { atomic, type AtomicModel } from "../model/atomic.ts";
import type { Params } from "../model/params.ts";
import type { PortType } from "../model/port-types.ts";
import { Tunable } from "../model/tunable.ts";
import { isAtom, type Component } from "./network.ts";

const tunables = new WeakMap<AtomicModel, Tunable>();

/** What a component keeps, if it is a tuner. Its parent has the parameter, and its name is the parameter's. */
export function tunableOf(component: Component): Tunable | undefined {
  return isAtom(component) ? tunables.get(component.model) : undefined;
}

export interface TunerState {
  value: unknown;
}

export interface Tuning {
  /** In which each tunable reads as its initial value. An engine reads the present one from its tuner's state. */
  readonly params: Params;
  readonly tuners: ReadonlyMap<string, AtomicModel>;
}

/** Undefined unless some parameter is tunable. */
export function tune(model: AtomicModel, given: Params): Tuning | undefined {
  let tuning: { params: Params; tuners: Map<string, AtomicModel> } | undefined;
  for (const name in given) {
    const tunable = given[name];
    if (!(tunable instanceof Tunable)) continue;
    const tuner = atomic({
      inputs: { value: tunable.type as PortType },
      state: (): TunerState => ({ value: tunable.initial }),
      external(m) {
        m.state.value = m.inputs.value.last;
      },
    });
    tunables.set(tuner, tunable);
    tuning ??= { params: { ...given }, tuners: new Map() };
    tuning.tuners.set(name, tuner);
    // An accessor, so that the compiler refuses a closure that would keep the first value.
    Object.defineProperty(tuning.params, name, { get: () => tunable.initial });
  }
  if (tuning) refuseEarlyReads(model, tuning);
  return tuning;
}

/** What the state or an activity took from a parameter at the start would not follow its changes. */
function refuseEarlyReads(model: AtomicModel, { params, tuners }: Tuning): void {
  const guarded = (reader: string): Params =>
    new Proxy(params, {
      get(_, name: string) {
        if (!tuners.has(name)) return params[name];
        throw new UserError(`parameter "${name}" cannot be tunable, because ${reader} reads it once, at the start`);
      },
    });
  model.createState(guarded("the initial state"));
  model.persist?.(guarded("persist"));
  model.createActivities?.(guarded("an activity"));
}
