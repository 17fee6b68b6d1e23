// A recording may come from anywhere, so nothing in it is taken on trust.
import { payloadSize } from "../../../runtime/protocol/layout.ts";
import { isShape } from "../../contracts/manifest.ts";
import { TAP_KINDS } from "../../contracts/taps.ts";
import { KEPT_EVENTS, type Channel, type Header, type KeptEvent, type Note } from "./format.ts";

/** Bytes in one value: the longest array of the widest numbers, and a little more. */
const LARGEST_VALUE = 1 << 20;

const isText = (value: unknown): boolean => typeof value === "string";

/** It may also throw, as may `isNote`. */
export function isHeader({ started, from = 0, model, virtual, channels }: Header): boolean {
  const isChannel = ({ node, kind, path, type, outputs = [] }: Channel): boolean =>
    (kind === "logged" || TAP_KINDS.includes(kind)) &&
    [node, path, ...outputs].every(isText) &&
    (type ? isShape(type) && payloadSize(type) <= LARGEST_VALUE : kind === "start" || kind === "result");
  return (
    [started, model.hash].every(isText) &&
    Number.isSafeInteger(from) &&
    model.paths.every(isText) &&
    virtual.every(isText) &&
    channels.every(isChannel)
  );
}

export function isNote(note: Note): boolean {
  switch (note.kind) {
    case "boot":
      return isText(note.node) && Number.isSafeInteger(note.time);
    case "epoch":
    case "mark":
      return isText(note.node) && Number.isSafeInteger(note.ticks);
    case "resume":
      return isText(note.node) && Number.isSafeInteger(note.epoch) && (note.state !== undefined || isText(note.why));
    case "lost":
      return isText(note.node);
    case "event":
      return isEvent(note.event);
    case "end":
      return true;
  }
}

function isEvent(event: KeptEvent): boolean {
  const fields = event as unknown as Record<string, unknown>;
  const { text, numbers } = KEPT_EVENTS[event.kind];
  return (
    text.every((name) => isText(fields[name])) &&
    [...numbers, "time"].every((name) => Number.isFinite(fields[name])) &&
    Object.values(fields).every((field) => typeof field !== "object")
  );
}
