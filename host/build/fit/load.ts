import { VIRTUAL_PROFILE, type BoardProfile, type Link } from "../../../board/profiles/index.ts";
import type { Traffic, Workload } from "./workload.ts";

/** Where a board's cycles go, in each second. */
export interface CycleCount {
  readonly cycles: number;
  /** Some of them, by where they are in the script, and by the owner of their machine code. */
  readonly statements: readonly { readonly start: number; readonly end: number; readonly cycles: number }[];
  readonly byOwner: ReadonlyMap<string, number>;
}

/** Each is a share of what there is, so 1 leaves nothing to spare. */
export interface Load {
  /** Or why it is not known. */
  readonly processor: number | string;
  /** In the busier direction. It is missing for USB and Wi-Fi, which outrun the processor. */
  readonly link: number | undefined;
  readonly bytesPerSecond: number;
}

/** How often a board with no host wakes, and the share of the time for which it is awake. */
export interface Waking {
  readonly perSecond: number;
  readonly share: number;
}

/** A checksum, sequence numbers, a channel and their separators. */
const FRAME_BYTES = 22;
/** The host polls about once a second. */
const POLL: Traffic = { messages: 1, payload: 50 };
/** With the start and stop bits. */
const BITS_PER_BYTE = 10;

/** A packet of 20 bytes every 15 ms, of which the tunnel may take half, carries as much as a wire at this rate. */
const BLUETOOTH_BAUD = 6600;

/** The rate that limits a link, if any does. USB ignores the one that is given. */
export function limitingBaud(profile: BoardProfile, link: Link, given: number | undefined): number | undefined {
  if (link === "wifi") return undefined;
  if (link === "bluetooth") return BLUETOOTH_BAUD;
  if (profile.console.pins) return given ?? profile.console.baud;
  return profile === VIRTUAL_PROFILE ? given : undefined;
}

export function loadOf(
  { sent, received }: Workload,
  counted: CycleCount | string,
  { megahertz }: BoardProfile,
  baud: number | undefined,
): Load {
  const bytesOf = (traffic: Traffic): number => traffic.messages * FRAME_BYTES + traffic.payload;
  const bytesPerSecond = Math.max(bytesOf(sent), bytesOf(received)) + bytesOf(POLL);
  return {
    processor: typeof counted === "string" ? counted : counted.cycles / (megahertz * 1e6),
    link: baud === undefined ? undefined : (bytesPerSecond * BITS_PER_BYTE) / baud,
    bytesPerSecond,
  };
}

export function loadProblems({ processor, link = 0 }: Load): string[] {
  return [
    typeof processor === "number" &&
      processor > 1 &&
      "its periods need more than the whole processor, so events would run ever later; lengthen them, or move components to the host",
    link > 1 &&
      "its messages need more than the whole link, so some would be lost; send less often, or raise the baud rate",
  ].filter((problem) => problem !== false);
}
