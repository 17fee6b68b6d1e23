import { UserError } from "../../runtime/errors.ts";
import { toTicks } from "../../runtime/time.ts";
import { Coordinator } from "../coordinator/coordinator.ts";
import { EventStream } from "../coordinator/events.ts";
import type { Monitor } from "../coordinator/monitor.ts";
import { KernelWatch } from "./kernel-watch.ts";
import type { Source, TraceEvent } from "./source.ts";
import { checkSensor, describeNetwork, findPath, NO_STRUCTURE } from "./structure.ts";
import { Watches } from "./watches.ts";

/** Make it before the run starts. */
export function liveSource(run: Coordinator | Monitor): Source {
  const events = new EventStream<TraceEvent>();
  const coordinator = run instanceof Coordinator ? run : undefined;
  let onHost: KernelWatch | undefined;
  const watches = new Watches(() => onHost?.set(watches.paths, toTicks(run.time)));
  const structure = coordinator
    ? describeNetwork(coordinator.parts.whole, {
        restartable: true,
        settable: ({ node, activity }) => activity.wiring !== undefined && coordinator.devices.has(node),
      })
    : NO_STRUCTURE;

  coordinator?.host.onStart.push(({ kernel }) => {
    onHost = new KernelWatch(kernel, events.emit);
    onHost.set(watches.paths, 0);
  });
  run.events.subscribe((event) => {
    if (event.kind === "input" && structure.tunables.some(({ path }) => path === event.port)) {
      events.emit({ kind: "tuned", time: event.time, path: event.port, value: event.value as number });
    } else events.emit(event);
  });

  return {
    kind: coordinator ? "run" : "monitor",
    structure,
    get time() {
      return run.time;
    },
    subscribe: (listener) => events.subscribe(listener),
    watch: (paths) => watches.add(paths),
    inject: (input, value) => run.inject(input, value),
    tune: (path, value) => run.inject(findPath(structure.tunables, path, "tunable").path, value),
    sense(path, given) {
      const value = checkSensor(structure, path, given);
      const owner = structure.components.find(({ activities }) => activities.some((it) => it.path === path))!;
      coordinator!.devices.get(owner.node)!.hold(path, value);
    },
    restart(node) {
      throw new UserError(`${node} cannot be restarted`);
    },
    stop: () => run.stop(),
  };
}
