// Each object starts with a shape of its own, and shapes that meet are merged into one group.
import type { Node } from "estree";
import { GrowingCell, Fact, type Inference } from "./cells.ts";
import type { Static, StaticObject } from "./statics.ts";
import { integers, join, NEVER, NUMBER, Untypable, type RecordBody, type Shape, type Type, type Use } from "./types.ts";

/** No array has more items, so sums of a few lengths are still integers. */
export const LONGEST_LIST = 2 ** 24;
/** The most members of an object that is copied as a message is. */
const LARGEST_COPY = 16;

const CONFLICTS: readonly (readonly [Use, Use, string])[] = [
  ["cleared", "named", "an array is replaced while a variable may still hold the old one"],
  ["copied", "written", "one place holds both an object that changes and objects that are made as the program runs"],
  ["passed", "written", "an object that changes is handed to script"],
  ["holdsUndefined", "visited", "an array that may hold undefined is visited by a method that skips holes"],
];

/** The key under which all of an array's items are kept. */
export const ITEM = "[]";

const TYPED_ITEMS: Readonly<Record<string, Type>> = {
  Int8Array: integers(-128, 127),
  Uint8Array: integers(0, 255),
  Int16Array: integers(-32_768, 32_767),
  Uint16Array: integers(0, 65_535),
  Int32Array: integers(-(2 ** 31), 2 ** 31 - 1),
  Uint32Array: NUMBER,
  Float32Array: NUMBER,
  Float64Array: NUMBER,
};

interface Group {
  readonly id: number;
  readonly members: StaticObject[];
  readonly cells: Map<string, GrowingCell>;
  readonly uses: Set<Use>;
  /** Is withdrawn when the group gains a member or a use. */
  readonly makeUp: Fact<undefined>;
  mergedInto?: Group;
}

export class MergingShape implements Shape {
  private own: Group;

  readonly owners = new Map<string, Node>();

  constructor(
    first: StaticObject,
    private readonly inference: Inference,
    private readonly typeOfStatic: (value: Static) => Type,
  ) {
    const makeUp = new Fact(inference, undefined);
    this.own = { id: first.id, members: [first], cells: new Map(), uses: new Set(), makeUp };
  }

  private get group(): Group {
    while (this.own.mergedInto) this.own = this.own.mergedInto;
    return this.own;
  }

  get id(): number {
    return this.group.id;
  }

  get members(): readonly StaticObject[] {
    this.group.makeUp.read();
    return this.group.members;
  }

  get maker(): string {
    return this.group.members[0]!.maker;
  }

  get isTyped(): boolean {
    return this.maker in TYPED_ITEMS;
  }

  get cells(): ReadonlyMap<string, GrowingCell> {
    return this.group.cells;
  }

  get length(): Type {
    if (this.has("grows")) return integers(0, LONGEST_LIST);
    return this.members.reduce((type, { length }) => join(type, integers(length, length)), NEVER);
  }

  has(use: Use): boolean {
    this.group.makeUp.read();
    return this.group.uses.has(use);
  }

  note(use: Use): void {
    const { uses, makeUp, members } = this.group;
    if (use === "written" && members.some(({ isFrozen }) => isFrozen))
      throw new Untypable("it changes a frozen object");
    if (uses.has(use)) return;
    const conflict = CONFLICTS.find(
      ([one, other]) => (one === use && uses.has(other)) || (other === use && uses.has(one)),
    );
    if (conflict) throw new Untypable(conflict[2]);
    uses.add(use);
    if (use === "grows" || use === "passed") makeUp.withdraw();
  }

  cell(key: string): GrowingCell {
    const { cells, members } = this.group;
    if (!cells.has(key)) {
      cells.set(key, new GrowingCell(this.inference));
      const initial = TYPED_ITEMS[this.maker] ?? this.initialType(members, key);
      this.cell(key).admit(initial);
    }
    return this.group.cells.get(key)!;
  }

  merge(other: MergingShape): void {
    const [kept, joining] = [this.group, other.group];
    if (kept === joining) return;
    if (this.maker !== other.maker) throw new Untypable(`one place holds both ${this.maker} and ${other.maker}`);
    const keys = new Set([...kept.cells.keys(), ...joining.cells.keys()]);
    const types = [...keys].map((key) => [key, this.cell(key), other.cell(key)] as const);
    joining.mergedInto = kept;
    kept.members.push(...joining.members);
    for (const { makeUp } of [kept, joining]) makeUp.withdraw();
    for (const use of joining.uses) this.note(use);
    for (const [key, , theirs] of types) {
      theirs.withdraw();
      this.cell(key).admit(theirs.peek());
    }
  }

  keys(): string[] {
    const [keys, ...others] = this.members.map((member) => [...member.members.keys()]);
    if (others.some((other) => String(other) !== String(keys))) throw new Untypable("it lists objects that differ");
    return keys!;
  }

  copy(): RecordBody {
    const isTuple = this.maker === "Array";
    const keys = this.keys();
    if (this.isTyped || keys.length > LARGEST_COPY || (isTuple && keys.length !== this.members[0]!.length))
      throw new Untypable("one place holds both an array that exists from the start and new ones");
    this.note("copied");
    return {
      kind: "record",
      isTuple,
      fields: new Map(keys.map((key) => [key, this.cell(isTuple ? ITEM : key).read()])),
    };
  }

  private initialType(members: readonly StaticObject[], key: string): Type {
    const values = members.flatMap((member) => {
      if (key !== ITEM) return [member.members.get(key)];
      return [...member.members.values(), ...(member.members.size < member.length ? [undefined] : [])];
    });
    return values.reduce<Type>((type, value) => join(type, this.typeOfStatic(value)), NEVER);
  }
}
