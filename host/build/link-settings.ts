// The constants that a build gives the board's end of the link. board/firmware/generated.d.ts describes them.
import { UserError } from "../../runtime/errors.ts";
import type { Shape } from "../../runtime/model/port-types.ts";
import type { Network } from "../../runtime/network/network.ts";
import { keepsLast, type Entrance, type Share } from "../../runtime/network/share.ts";
import { LONGEST_PIECE } from "../../runtime/protocol/frames.ts";
import { payloadLength } from "../../runtime/protocol/layout.ts";
import { FRAME_OVERHEAD } from "../../runtime/protocol/link.ts";
import type { BuildSettings } from "../contracts/manifest.ts";
import { fitsBoardTrace, tapsOf } from "../contracts/taps.ts";
import type { GeneratedModule } from "./bundle.ts";
import type { PagePlan } from "./flash-pages.ts";
import { JOURNAL, journalSettings } from "./journal.ts";
import { LOG_OWNER, logLayout } from "./log-pages.ts";
import { longestMessage, longestStatus } from "./traced-length.ts";

/** How many records wait for an absent host, and the most characters of payload in one. */
export interface Queue {
  readonly records: number;
  readonly longest: number;
}

type Sizes = Readonly<
  Record<
    "WINDOW" | "QUEUE" | "CHANNELS" | "ATOMS" | "SLOTS" | `LONGEST_${"FRAME" | "RECORD" | "KEPT" | "TRACED"}`,
    number
  >
>;

const SHORTEST_QUEUE = 32;
const LONGEST_CONTROL_FRAME = 128;
/** A channel's number and two commas. */
const CHANNEL_OVERHEAD = 6;
/** With its comma. */
const MARK_LENGTH = 2;
/** As board/machine/memory/text.ts packs a length. */
const LONGEST_MACHINE_TEXT = 4095;

export function linkSizes(share: Share, settings: BuildSettings): Sizes {
  const { network, entrances, sendings } = share;
  const frameOf = (some: readonly Entrance[]): number =>
    some.reduce((length, { inlet }) => length + CHANNEL_OVERHEAD + payloadLength(inlet.type), FRAME_OVERHEAD);
  const joint = entrances.filter(({ isJoint }) => isJoint);
  const queue = queueOf(network, settings);
  const taps = tapsOf(network);
  const traced = taps.filter(fitsBoardTrace).flatMap(({ type }): Shape | never[] => type ?? []);
  return {
    WINDOW: settings.window,
    QUEUE: queue.records,
    CHANNELS: network.outlets.length,
    ATOMS: network.atoms.length,
    SLOTS: network.atoms.length + taps.length,
    LONGEST_FRAME: Math.max(LONGEST_CONTROL_FRAME, frameOf(joint), ...entrances.map((entrance) => frameOf([entrance]))),
    LONGEST_RECORD: longestRecord(share, settings),
    LONGEST_KEPT: Math.max(
      0,
      ...network.outlets.map(({ type }, channel) => (keepsLast(sendings[channel]!) ? payloadLength(type) : 0)),
    ),
    LONGEST_TRACED: Math.max(...traced.map(longestMessage), ...network.atoms.map(longestStatus), 0),
  };
}

/** Characters in `,channel,payload[,mark]`, on the channels that can fill the queue. */
function longestRecord({ network, sendings, jointOutlets }: Share, settings: BuildSettings): number {
  const lengths = network.outlets.map((port, channel) => {
    const [payload, piece] = [payloadLength(port.type), pieceLength(settings)];
    const mark = jointOutlets.has(port) || payload > piece ? MARK_LENGTH : 0;
    // The queue has room to spare for the few deferred messages that are on their way, if they are short.
    return sendings[channel] === "latest" && payload <= settings.window / 4
      ? 0
      : `,${channel},`.length + Math.min(payload, piece) + mark;
  });
  return Math.max(0, ...lengths);
}

/** The most text that machine code has in the making at once. */
export function scratchBytes({ WINDOW, LONGEST_FRAME, LONGEST_TRACED }: Sizes, { outlets }: Network): number {
  const payload = Math.max(0, ...outlets.map(({ type }) => payloadLength(type)));
  if (Math.max(LONGEST_FRAME + LONGEST_PIECE, payload) > LONGEST_MACHINE_TEXT)
    throw new UserError("its messages to or from the host are too long for machine code");
  // A frame is written from a copy of its body, while the piece and the line that asked for it are still there.
  const writing = 2 * WINDOW + FRAME_OVERHEAD;
  return Math.max(
    LONGEST_FRAME + 2 * LONGEST_PIECE + writing,
    3 * payload + writing,
    3 * LONGEST_TRACED + FRAME_OVERHEAD,
  );
}

/** Characters of a payload in one frame. A longer payload goes in pieces, so that no write can block. */
export function pieceLength({ window }: BuildSettings): number {
  return window - FRAME_OVERHEAD;
}

export function queueOf(network: Network, settings: BuildSettings): Queue {
  const recordsInOneStep = network.outlets.reduce(
    (sum, { type, capacity }) => sum + capacity * Math.ceil(payloadLength(type) / pieceLength(settings)),
    0,
  );
  const longest = Math.max(0, ...network.outlets.map(({ type }) => payloadLength(type)));
  return { records: Math.max(SHORTEST_QUEUE, 2 * recordsInOneStep), longest: Math.min(longest, pieceLength(settings)) };
}

export function settingsModule(
  share: Share,
  settings: BuildSettings,
  sizes: Sizes,
  { claims }: PagePlan,
): GeneratedModule {
  const log = settings.flash && logLayout(share, settings.flash.pageBytes);
  const { entrances, sendings, jointOutlets } = share;
  const channelsWith = (wanted: (entrance: Entrance) => unknown): number[] | undefined =>
    entrances.some(wanted) ? entrances.flatMap((entrance, channel) => (wanted(entrance) ? [channel] : [])) : undefined;
  const constants = {
    ...sizes,
    ...journalSettings(share, claims.find(({ owner }) => owner === JOURNAL)?.addresses),
    START_DELAY: settings.startDelay / 1000,
    RESTARTS: settings.restart !== false,
    BATTERY: settings.battery === true,
    UART: settings.uart,
    PAGE_BYTES: settings.flash?.pageBytes,
    ROUGH_CLOCK: settings.roughClock,
    POLLED_USB: settings.polledUsb === true && settings.form === "machine" && settings.transport === "serial",
    LOGS: log !== undefined,
    LOG_PAGES: claims.find(({ owner }) => owner === LOG_OWNER)?.addresses,
    LOG_SIGNATURE: log?.signature,
    LOG_PAGE_CELLS: log?.pageCells,
    LOG_CELL_BYTES: log?.cell.size,
    LOG_VALUE_AT: log?.cell.valueAt,
    KEEPS_LATEST: sendings.some(keepsLast),
    DEFERS: sendings.includes("latest"),
    JOINT_OUTLETS: jointOutlets.size > 0,
    HAS_TELNET: settings.form !== "machine",
    HAS_INLETS: entrances.length > 0,
    JOINT_INLETS: entrances.some(({ isJoint }) => isJoint),
    CONTROL_CHANNELS: channelsWith(({ isControl }) => isControl),
    TIMED_CHANNELS: channelsWith(({ latency }) => latency),
  };
  const lines = Object.entries(constants).map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`);
  return { code: lines.join("\n") };
}
