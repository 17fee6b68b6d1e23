import type { Driver } from "../activities/task.ts";
import type { AtomicModel } from "../model/atomic.ts";
import type { Bag } from "../model/context.ts";
import { indexOfAtom, type Atom, type Network } from "../network/network.ts";
import { createBag } from "./bags.ts";
import { Context } from "./context.ts";
import type { Engine } from "./engine.ts";
import { OBJECT } from "./memory.ts";
import { OutcomeBag, Tasks } from "./tasks.ts";

/** What runs in place of a task's twin. */
export interface RealTask {
  readonly model: AtomicModel;
  readonly driver: Driver | undefined;
}

/** Gives each atom its model's context, or one of its own if it has tasks. */
export function attachContexts(network: Network, engine: Engine, realTasks: ReadonlyMap<Atom, RealTask>): void {
  const { memory, mail, agenda } = engine;
  const shared = new Map<AtomicModel, Context>();

  function tasksOf(owner: Atom): Tasks {
    const bagAt = (index: number): Bag<unknown> =>
      new OutcomeBag(createBag(memory, mail, index, owner.inputs[index]!.type), memory);
    const tasks = owner.tasks.map((task, place) => ({
      name: task.name,
      index: indexOfAtom(network, task),
      argumentType: task.activity.argument,
      driver: realTasks.get(task)?.driver,
      result: bagAt(owner.model.inputs.length + 2 * place),
      failure: bagAt(owner.model.inputs.length + 2 * place + 1),
    }));
    return new Tasks(tasks, memory, agenda);
  }

  function contextOf(atom: Atom): Context {
    const { model } = realTasks.get(atom) ?? atom;
    if (atom.tasks.length > 0) return new Context(memory, mail, model, atom, tasksOf(atom));
    if (!shared.has(model)) shared.set(model, new Context(memory, mail, model, atom));
    return shared.get(model)!;
  }

  network.atoms.forEach((atom, index) => (memory.objects[index * OBJECT.COUNT + OBJECT.CONTEXT] = contextOf(atom)));
}
