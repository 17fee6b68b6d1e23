// What machine code needs of script, gathered while it is written.
import type * as ES from "estree";
import { copyOf, fingerprint, identifier, isPrimitive, memberOf, primitive } from "../../language/tree.ts";
import type { Data } from "../ir.ts";
import type { ScriptValue, Static, StaticFunction, StaticObject, Statics } from "../typing/statics.ts";

/** The variables that the script gains. */
export const ADDED = { caught: "$machine$$caught", outside: "$machine$$outside", site: "$machine$$site" } as const;

export const argumentName = (index: number): string => `$machine$$argument${index}`;

/** The handles that board/machine/memory/calls.ts knows by their place. */
const FIXED_HANDLES = 3;
/** Script calls machine code, which calls script, at most this deep. */
const DEEPEST_CALLS = 4;
const MOST_DIRECT_ARGUMENTS = 3;
const WORD = 4;

export class Boundary {
  /** What the one function `outside` can be asked to do. The first is to throw what machine code has not caught. */
  readonly sites: ES.Statement[] = [];
  /** Script's values that machine code keeps hold of. */
  readonly handles: (ScriptValue | StaticFunction | StaticObject | null)[] = [];
  /** The functions that machine code calls without `outside`, and that are to catch for themselves, by their text. */
  readonly catchers = new Map<string, ES.FunctionExpression & { id: ES.Identifier }>();
  mostArguments = 0;
  private mostPassed = MOST_DIRECT_ARGUMENTS;
  /** Their sizes follow from those lists. */
  readonly handlesData: Data = { name: "handles", size: 0 };
  readonly passedData: Data = { name: "passed", size: 0 };
  private readonly siteTexts: string[] = [];

  siteOf(statement: ES.Statement, argumentCount: number): number {
    const text = fingerprint(statement, statement.type === "ThrowStatement");
    this.mostArguments = Math.max(this.mostArguments, argumentCount);
    if (!this.siteTexts.includes(text)) {
      this.siteTexts.push(text);
      this.sites.push(statement);
    }
    return this.siteTexts.indexOf(text) + 1;
  }

  /** Gives its handle. */
  catcherOf(statics: Statics, made: ES.FunctionExpression): number {
    const text = fingerprint(made, true);
    if (!this.catchers.has(text))
      this.catchers.set(text, { ...made, id: identifier(`${ADDED.outside}${this.catchers.size}`) });
    this.mostPassed = Math.max(this.mostPassed, made.params.length);
    return this.handleOf(statics.scriptValue([this.catchers.get(text)!.id.name], false));
  }

  finish(): void {
    this.handlesData.size = WORD * (FIXED_HANDLES + this.handles.length);
    this.passedData.size = WORD * DEEPEST_CALLS * Math.max(this.mostArguments + 1, this.mostPassed);
  }

  handleOf(value: Boundary["handles"][number]): number {
    if (!this.handles.includes(value)) this.handles.push(value);
    return FIXED_HANDLES + this.handles.indexOf(value);
  }
}

/** How script says a value that is known beforehand. */
export function expressionOf(value: Static): ES.Expression {
  if (isPrimitive(value)) return primitive(value);
  if (value.kind === "script") return value.path.slice(1).reduce<ES.Expression>(memberOf, identifier(value.path[0]!));
  return value.name === undefined ? copyOf(value.node as ES.Expression) : identifier(value.name);
}
