import type { Port } from "../../runtime/network/network.ts";
import type { Ticks } from "../../runtime/time.ts";

export type Route = (value: unknown, time: Ticks) => void;

/** The hub: everything that a message from each port must be handed to. */
export class Routes {
  private readonly routes = new Map<Port, Route[]>();

  add(source: Port, route: Route): void {
    const others = this.routes.get(source);
    if (others) others.push(route);
    else this.routes.set(source, [route]);
  }

  has(source: Port): boolean {
    return this.routes.has(source);
  }

  publish(source: Port, value: unknown, time: Ticks): void {
    for (const route of this.routes.get(source) ?? []) route(value, time);
  }
}
