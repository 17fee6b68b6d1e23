import type { AtomicModel } from "../model/atomic.ts";
import { latencyOf } from "./delay.ts";
import { isAtom, isTask, type Atom, type Component, type Port } from "./network.ts";
import { persistentOf } from "./persistence.ts";
import { tunableOf } from "./tuner.ts";

const safeguards = new WeakSet<AtomicModel>();
const replaced = new WeakMap<Port, Set<Port>>();

/** Whether the user added it, unlike a task, a coupling's latency, a tuner, a witness or a safeguard. */
export function isComponent(atom: Atom): boolean {
  return (
    !isTask(atom) && latencyOf(atom) === undefined && !tunableOf(atom) && !persistentOf(atom) && !isSafeguard(atom)
  );
}

/** Whether it is one of the hidden atoms that keep the rule for outputs. */
export function isSafeguard(component: Component): boolean {
  return isAtom(component) && safeguards.has(component.model);
}

export function markSafeguard(model: AtomicModel): AtomicModel {
  safeguards.add(model);
  return model;
}

/** Notes that a safeguard's input takes messages which the user connected to another. */
export function standFor(hidden: Port, connected: Port): void {
  replaced.set(hidden, (replaced.get(hidden) ?? new Set<Port>()).add(connected));
}

/** A port's targets as the user connected them, with no safeguard in between. */
export function connectedTargets({ owner, targets }: Port): Port[] {
  if (isSafeguard(owner)) return [];
  return targets.flatMap((target) => (isSafeguard(target.owner) ? [...(replaced.get(target) ?? [])] : [target]));
}
