import { ModelError } from "../errors.ts";
import type { Shape } from "../model/port-types.ts";
import { portPath, type Network, type Port } from "../network/network.ts";
import { AtomList } from "./atom-list.ts";

const MAX_MESSAGES = 2 ** 28;
const ELSEWHERE = -1;

/** Why an atom takes part in the present step. */
export const IMMINENT = 1;
export const HAS_INPUT = 2;

/** Whether a value of this type is kept in `Mail.numbers`, rather than `Mail.values`. */
export function isNumeric(type: Shape): boolean {
  return type.kind === "integer" || type.kind === "float";
}

/** The messages of one step. Each is stored once, in a slot, and bags hold the numbers of slots. */
export class Mail {
  /** The ports that send: the inlets, then every atom's outputs. */
  readonly senders: readonly Port[];
  /** By atom: where its ports start among the senders and among the bags. */
  readonly firstSender: Int32Array;
  readonly firstBag: Int32Array;
  readonly roles: Uint8Array;
  /** The atoms that have input and were not imminent when it came. */
  readonly receivers: AtomList;

  /** By slot. */
  readonly numbers: Float64Array;
  readonly values: unknown[] = [undefined];
  readonly senderOf: Int32Array;
  slotCount = 0;

  /** By bag. */
  readonly sizes: Int32Array;
  readonly bagStart: Int32Array;
  readonly contents: Int32Array;
  private readonly ownerOf: Int32Array;

  /** By sender: where the bags that it reaches start in `routes`. */
  private readonly routeStart: Int32Array;
  private readonly routes: Int32Array;
  private readonly inletCount: number;

  constructor({ atoms, inlets, portCount }: Network) {
    const bags = atoms.flatMap((atom) => atom.inputs);
    this.senders = inlets.concat(atoms.flatMap((atom) => atom.outputs));
    this.inletCount = inlets.length;
    this.firstSender = offsets(atoms, (atom) => atom.outputs.length, inlets.length);
    this.firstBag = offsets(atoms, (atom) => atom.inputs.length);
    this.roles = new Uint8Array(atoms.length);
    this.receivers = new AtomList(atoms.length);

    this.numbers = new Float64Array(totalCapacity(this.senders));
    this.senderOf = new Int32Array(this.numbers.length);
    this.contents = new Int32Array(totalCapacity(bags));
    this.sizes = new Int32Array(bags.length);
    this.bagStart = offsets(bags, (port) => port.capacity);
    this.ownerOf = new Int32Array(bags.length);
    atoms.forEach((_, atom) => this.ownerOf.fill(atom, this.firstBag[atom], this.firstBag[atom + 1]));

    const bagOf = new Int32Array(portCount).fill(ELSEWHERE);
    bags.forEach((port, bag) => (bagOf[port.id] = bag));
    const routes: number[] = [];
    this.routeStart = offsets(this.senders, ({ targets }) => {
      const before = routes.length;
      for (const { id } of targets) if (bagOf[id] !== ELSEWHERE) routes.push(bagOf[id]!);
      return routes.length - before;
    });
    this.routes = Int32Array.from(routes);
  }

  /** Delivers the next slot, which the caller has filled, to every bag that the sender reaches. */
  post(sender: number): void {
    const { routes, sizes, roles } = this;
    const slot = this.slotCount++;
    this.senderOf[slot] = sender;
    for (let route = this.routeStart[sender]!, end = this.routeStart[sender + 1]!; route < end; route++) {
      const bag = routes[route]!;
      const size = sizes[bag]!;
      sizes[bag] = size + 1;
      this.contents[this.bagStart[bag]! + size] = slot;
      if (size > 0) continue;
      const atom = this.ownerOf[bag]!;
      const role = roles[atom]!;
      roles[atom] = role | HAS_INPUT;
      if (role === 0) this.receivers.push(atom);
    }
  }

  postValue(sender: number, value: unknown): void {
    const { values, slotCount } = this;
    while (values.length <= slotCount) values.push(undefined);
    values[slotCount] = value;
    this.post(sender);
  }

  /** Delivers a message from outside, ahead of any that the atoms have sent. */
  postFirst(sender: number, value: unknown): void {
    const { contents, senderOf } = this;
    const slot = this.slotCount;
    if (isNumeric(this.senders[sender]!.type)) {
      this.numbers[slot] = value as number;
      this.post(sender);
    } else this.postValue(sender, value);
    for (let route = this.routeStart[sender]!; route < this.routeStart[sender + 1]!; route++) {
      const start = this.bagStart[this.routes[route]!]!;
      const end = start + this.sizes[this.routes[route]!]!;
      let place = start;
      while (place < end && senderOf[contents[place]!]! < this.inletCount) place++;
      if (place < end && contents[end - 1] === slot) contents.copyWithin(place + 1, place, end - 1)[place] = slot;
    }
  }

  valueIn(slot: number): unknown {
    return isNumeric(this.senders[this.senderOf[slot]!]!.type) ? this.numbers[slot] : this.values[slot];
  }

  emptyBags(atom: number): void {
    for (let bag = this.firstBag[atom]!, end = this.firstBag[atom + 1]!; bag < end; bag++) this.sizes[bag] = 0;
  }
}

/** Where each item's share of an array starts, and then where the last one ends. */
function offsets<Item>(items: readonly Item[], lengthOf: (item: Item) => number, first = 0): Int32Array {
  const starts = new Int32Array(items.length + 1);
  starts[0] = first;
  items.forEach((item, index) => (starts[index + 1] = starts[index]! + lengthOf(item)));
  return starts;
}

function totalCapacity(ports: readonly Port[]): number {
  let total = 0;
  for (const port of ports) {
    total += port.capacity;
    if (total > MAX_MESSAGES) {
      throw new ModelError(portPath(port), `takes the model past ${MAX_MESSAGES} messages in a step; use smaller bags`);
    }
  }
  return total;
}
