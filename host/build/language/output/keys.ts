// Shortens the names of the firmware's own properties. Each takes Storage at every mention, and RAM in every object.
import type * as ES from "estree";
import type { Kinds } from "../flow/kinds.ts";
import { isGenerated, isOwn, isUsers } from "../modules.ts";
import { identifier, isFunction, isString, keyOf, walk } from "../tree.ts";

/** Neither Espruino nor the host reads or writes any of these, and the firmware never computes one. */
const PRIVATE_KEYS = new Set(
  `makeSafe receive fault timeAt retime post health inlet
   work chip task argument deadline report over plan run isFailure begin streaming steps step job
   retry first further causes tries pause duration within began isPaused turns isServing`.split(/\s+/),
);

const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

type Mention = ES.MemberExpression | ES.Property;

/** A name is left as it is throughout if the user's code, data or text has it too. */
export function shortenKeys(program: ES.Program, kinds: Kinds): void {
  const mentions: [string, Mention][] = [];
  const taken = new Set<string>();
  const barred = new Set<string>();

  /** The model's compiler writes out objects of the package's drivers just as it does the user's data. */
  const isDrivers = ({ properties }: ES.ObjectExpression): boolean =>
    (properties as ES.Property[]).some(
      (member) =>
        keyOf(member) === "isServing" ||
        (/^(?:begin|report)$/.test(keyOf(member) ?? "") &&
          kinds.all(member.value, (made) => isFunction(made) && isOwn(made))),
    );

  walk(program, (node, { parent }) => {
    if (isString(node)) barred.add(node.value);
    if (node.type !== "MemberExpression" && node.type !== "Property") return;
    const key = keyOf(node);
    if (key === undefined) return;
    taken.add(key);
    if (!PRIVATE_KEYS.has(key)) return;
    mentions.push([key, node]);
    const isData = node.type === "Property" && isGenerated(node) && !isDrivers(parent!.node as ES.ObjectExpression);
    if (isData || isUsers(node)) barred.add(key);
  });

  const free = Array.from(LETTERS).filter((letter) => !taken.has(letter) && !barred.has(letter));
  const names = new Map<string, string>();
  for (const [key, node] of mentions) {
    if (barred.has(key)) continue;
    if (!names.has(key)) names.set(key, free.shift() ?? key);
    const name = identifier(names.get(key)!);
    if (node.type === "Property") Object.assign(node, { key: name, shorthand: false });
    else node.property = name;
  }
}
