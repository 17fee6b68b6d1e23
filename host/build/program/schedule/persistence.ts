// The functions that move a model's persistent values between its state and one array, in which a boolean is 0 or 1.
// They do on a board what `toStore` and `fromStore` do on the kernel.
import type { Expression, Statement } from "estree";
import { persistentIn, persistentOf, type Persistent } from "../../../../runtime/network/persistence.ts";
import { asStatements, expression, statements } from "../../language/tree.ts";
import type { Kind } from "./kind.ts";
import type { Module } from "./module.ts";

/** One persistent value of the present instance. */
interface Places {
  readonly value: Persistent;
  readonly cell: Expression;
  readonly field: Expression;
  readonly told: Expression;
  readonly initial: Expression;
}

export function persistenceExports(module: Module): Statement[] {
  return statements`
    export const persistentValues = new Float64Array(${persistentIn(module.plan.network).length});
    export function gatherValues() { ${forEachValue(module, "gather", gather)} }
    export function scatterValues() { ${forEachValue(module, "scatter", scatter)} }`;
}

function gather({ value, cell, field, initial }: Places): Statement[] {
  const number = typeof value.initial === "boolean" ? expression`${field} ? 1 : 0` : field;
  return statements`${cell} = ${value.range ? expression`${field} === ${initial} ? NaN : ${number}` : number}`;
}

function scatter({ value: { initial, range }, cell, field, told }: Places): Statement[] {
  const putting = statements`${told} = ${field} = ${typeof initial === "boolean" ? expression`${cell} > 0` : cell}`;
  return range ? statements`if (${cell} >= ${range[0]} && ${cell} <= ${range[1]}) { ${putting} }` : putting;
}

/** Machine code's variables are reached through one entry, and script's directly. */
function forEachValue({ plan, linker }: Module, purpose: string, write: (places: Places) => Statement[]): Statement[] {
  const witnesses = persistentIn(plan.network).map(({ witness }) => witness);

  function placesOf(kind: Kind): Places {
    const { instances, atoms } = kind;
    const value = persistentOf(kind.atom)!;
    return {
      value,
      cell: expression`persistentValues[${instances.nodeOf(atoms.map((atom) => witnesses.indexOf(atom)))}]`,
      field: plan.of(value.holder).field(value.field).node,
      told: kind.field("value").node,
      initial: instances.nodeOf(atoms.map((atom) => persistentOf(atom)!.initial)),
    };
  }

  const kinds = plan.kinds.filter(({ atom }) => persistentOf(atom));
  const inScript = kinds
    .filter(({ instances }) => !instances.isNative)
    .flatMap((kind) => kind.instances.forEach(write(placesOf(kind))));
  const calls = kinds
    .filter(({ instances }) => instances.isNative)
    .flatMap((kind) => {
      const { instances, directive, atoms } = kind;
      const name = instances.declare(purpose, [], write(placesOf(kind)), directive);
      return atoms.map((_, instance) => expression`${name}(${instances.arguments([], expression`${instance}`)})`);
    });
  if (calls.length === 0) return inScript;
  const entry = linker.hoist(purpose, expression`function () { "native"; ${asStatements(calls)} }`);
  return statements`${inScript}; ${entry}();`;
}
