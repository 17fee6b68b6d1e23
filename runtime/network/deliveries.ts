import { ModelError } from "../errors.ts";
import { isReceiver } from "./couplings.ts";
import { isAtom, portPath, sendersIn, type Atom, type Delivery, type Port } from "./network.ts";

type ByPorts = Map<Port, Map<Port, Delivery>>;

/** Carries what single couplings declare over to the whole paths that they are part of. */
export class Deliveries {
  private readonly declared: ByPorts = new Map();

  declare(from: Port, to: Port, { keep, expires, log }: Delivery): void {
    if ((keep ?? expires ?? log) === undefined) return;
    put(this.declared, from, to, { ...(keep && { keep }), ...(expires && { expires }), ...(log && { log }) });
  }

  /** Call it before the couplings are replaced by routes. Of two on one path, the later has the last word. */
  resolve(inlets: readonly Port[], atoms: readonly Atom[]): ByPorts {
    const resolved: ByPorts = new Map();
    if (this.declared.size === 0) return resolved;
    for (const sender of sendersIn({ inlets, atoms })) {
      const seen = new Set<Port>();
      const pending: [Port, Delivery | undefined][] = [[sender, undefined]];
      for (const [port, inherited] of pending) {
        for (const target of port.targets) {
          const own = this.declared.get(port)?.get(target);
          const delivery = own ? { ...inherited, ...own } : inherited;
          if (!isReceiver(target) && !seen.has(target)) pending.push([target, delivery]);
          if (isReceiver(target) && delivery?.log) checkLog(sender, target, delivery);
          if (isReceiver(target) && delivery) put(resolved, sender, target, delivery);
          seen.add(target);
        }
      }
    }
    return resolved;
  }
}

/** A component would take a week-old message for news, so only what shows a message with its time may have one. */
function checkLog(sender: Port, receiver: Port, { keep, expires }: Delivery): void {
  const refuse = (why: string): never => {
    throw new ModelError(portPath(sender), `cannot be logged on its way to ${portPath(receiver)}: ${why}`);
  };
  if (isAtom(receiver.owner))
    refuse("a log leads straight to an output of the root; give a component a coupling of its own, without one");
  if (keep === "latest" || expires) refuse('a log keeps every message, so it goes with neither "latest" nor expires');
}

function put(map: ByPorts, from: Port, to: Port, delivery: Delivery): void {
  map.set(from, (map.get(from) ?? new Map<Port, Delivery>()).set(to, delivery));
}
