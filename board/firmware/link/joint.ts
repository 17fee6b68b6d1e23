// Messages that meet again on another node wait for the end of their step, and are marked to arrive in one.
import { LONGEST_RECORD } from "chipdevs:settings";
import { SAME_STEP } from "../../../runtime/protocol/link.ts";
import { markOf } from "../../../runtime/protocol/responder.ts";
import { listWithRoom } from "../../../runtime/reserve.ts";
import { send } from "./outgoing.ts";

const USUAL_STEP = 4;

export const gathered = listWithRoom<string>(USUAL_STEP, LONGEST_RECORD);

export function gather(record: string): void {
  "native String()";
  gathered.push(record);
}

export function sendGathered(): void {
  while (gathered[0]) {
    const record = gathered.shift()!;
    send(gathered[0] && !markOf(record) ? `${record},${SAME_STEP}` : record);
  }
}
