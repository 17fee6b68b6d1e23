import { STATUS_ITEMS } from "../../../runtime/protocol/trace.ts";
import { encodeSimple, NESTED } from "../../machine/traced.ts";

/** It fills in one list or object at a time, because recursion would take stack for each level of a value. */
export function encode(value: unknown, most: number): string {
  "builtin encodeTyped";
  let encoded = encodeSimple(value, most);
  let waiting = encoded === NESTED ? [{ value, most }] : undefined;
  while (waiting && waiting[0]) {
    ({ value, most } = waiting.shift()!);
    const isList = (value as unknown[]).length >= 0;
    const within = [];
    let items = isList ? "[," : "{,";
    let left = most;
    most /= 4;
    for (const key in value as object) {
      if (left < 1) break;
      left--;
      const name = isList ? "" : encodeSimple(key, STATUS_ITEMS);
      const item = encodeSimple((value as never)[key], most);
      if (item === NESTED) within.push({ value: (value as never)[key], most });
      items += isList ? `${item},` : `${name},${item},`;
    }
    encoded = encoded.replace(NESTED, `${items}]`);
    waiting = within.concat(waiting as never);
  }
  return encoded;
}
