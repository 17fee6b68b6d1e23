import type { Atom, Network, Port } from "../network/network.ts";
import type { Ticks } from "../time.ts";
import type { Engine, TransitionKind } from "./engine.ts";

export type MessageListener = (value: unknown, time: Ticks) => void;
export type TransitionListener = (atom: Atom, kind: TransitionKind, time: Ticks) => void;

/** Tells listeners what a step did. They run between its parts, so what they throw is never blamed on the model. */
export class Observers {
  active = false;

  /** By sender. A list is replaced, never changed, so a listener may leave while it is being called. */
  private readonly portListeners = new Map<number, readonly MessageListener[]>();
  private transitionListeners: readonly TransitionListener[] = [];
  private readonly transitions: [atom: number, kind: TransitionKind][] = [];
  private sendersByPort: Map<number, number[]> | undefined = undefined;
  private reportedSlots = 0;

  constructor(
    private readonly engine: Engine,
    private readonly network: Network,
  ) {}

  watchPort(port: Port, listener: MessageListener): () => void {
    const { portListeners } = this;
    const own: MessageListener = (value, time) => listener(value, time);
    const senders = this.sendersTo(port);
    for (const sender of senders) portListeners.set(sender, [...(portListeners.get(sender) ?? []), own]);
    this.update();
    return () => {
      for (const sender of senders) {
        const others = portListeners.get(sender)?.filter((other) => other !== own) ?? [];
        if (others.length > 0) portListeners.set(sender, others);
        else portListeners.delete(sender);
      }
      this.update();
    };
  }

  watchTransitions(listener: TransitionListener): () => void {
    const own: TransitionListener = (atom, kind, time) => listener(atom, kind, time);
    this.transitionListeners = [...this.transitionListeners, own];
    this.update();
    return () => {
      this.transitionListeners = this.transitionListeners.filter((other) => other !== own);
      this.update();
    };
  }

  reportMessages(): void {
    const { mail, components } = this.engine;
    while (this.reportedSlots < mail.slotCount) {
      const slot = this.reportedSlots++;
      const listeners = this.portListeners.get(mail.senderOf[slot]!);
      if (listeners) for (const listener of listeners) listener(mail.valueIn(slot), components.now);
    }
  }

  /** Call at the end of each step. */
  reportTransitions(): void {
    this.reportedSlots = 0;
    if (this.transitions.length === 0) return;
    for (const [atom, kind] of this.transitions.splice(0)) {
      for (const listener of this.transitionListeners) {
        listener(this.network.atoms[atom]!, kind, this.engine.components.now);
      }
    }
  }

  private update(): void {
    const tracing = this.transitionListeners.length > 0;
    this.active = tracing || this.portListeners.size > 0;
    if (!this.active) this.reportedSlots = 0;
    this.engine.onTransition = tracing ? (atom, kind) => void this.transitions.push([atom, kind]) : undefined;
  }

  /** The senders whose messages pass through a port, once for each path. */
  private sendersTo(port: Port): readonly number[] {
    if (!this.sendersByPort) {
      const byPort = (this.sendersByPort = new Map<number, number[]>());
      this.engine.mail.senders.forEach((sender, index) => {
        for (const { id } of [sender, ...sender.targets]) if (!byPort.get(id)?.push(index)) byPort.set(id, [index]);
      });
    }
    return this.sendersByPort.get(port.id) ?? [];
  }
}
