// Messages that meet again on another node wait for the end of their step, and are marked to arrive in one.
import { LONGEST_PAYLOAD } from "chipdevs:settings";
import { SAME_STEP } from "../../../runtime/protocol/link.ts";
import { markOf, RECORD_OVERHEAD } from "../../../runtime/protocol/responder.ts";
import { listWithRoom } from "../../../runtime/reserve.ts";
import { send } from "./outgoing.ts";

const USUAL_STEP = 4;

export const gathered = listWithRoom<string>(USUAL_STEP, LONGEST_PAYLOAD + RECORD_OVERHEAD);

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
