// Messages for one board. They wait here, where they can still be replaced or withdrawn. The last of each channel is
// remembered, so that one which stands is never lost, and so that the loss of any other can be acted on.
import { SETTING_DELAY, SILENCE } from "../../../runtime/protocol/link.ts";
import { toTicks, type Ticks } from "../../../runtime/time.ts";
import type { Channels, IncomingChannel, OutputInfo } from "../../contracts/channels.ts";
import type { Message } from "../../contracts/message.ts";
import { Batch, BATCH } from "./batch.ts";
import type { GapCause } from "../../contracts/events.ts";
import { Lanes, type Waiting } from "./lanes.ts";

export interface OutboxListener {
  readonly transmit: (body: string) => void;
  readonly onGap: (channel: number, count: number, cause: GapCause) => void;
  /** The board lacks the last message of this channel, and will not be given it. */
  readonly onMiss: (channel: number) => void;
  /** The same, because it had it before a reboot and it cannot be given twice. */
  readonly onForgotten: (channel: number) => void;
}

interface Last {
  readonly message: Waiting;
  /** Whether the board has it, since its last boot. */
  isDelivered: boolean;
  /** How often any boot may have acted on it. After the first time it is no new command. */
  deliveries: number;
  /** Whether it is not to be sent: it has been lost, or its sender cannot be heard. */
  isWithdrawn: boolean;
  /** When the batch that delivered it was sent. */
  deliveredAt?: Ticks;
}

/** A board that still answers so long after it was given a persistent setting has stored that. */
const STORING_TIME = toTicks(3 * SETTING_DELAY);
const MOST_WAITING = 1024;
const DEFAULT_EXPIRY = SILENCE * 1000;

function control(channel: number, value: string): Waiting {
  return { channel, value, time: 0 };
}

export class Outbox {
  private readonly channels: readonly IncomingChannel[];
  private readonly outputs: readonly OutputInfo[];
  private readonly lanes: Lanes;
  private readonly batch: Batch;
  private readonly lasts = new Map<number, Last>();
  /** The `restore` channels of outputs whose interlock a reboot has cleared, until the board has it back. */
  private readonly owedTrips = new Set<number>();
  /** For each lane, when an output of it was last found to have tripped. What was sent before that is not new. */
  private readonly trippedAt = new Map<Waiting[], Ticks>();
  /** By channel, until the next batch. */
  private readonly overflowed = new Map<number, number>();
  private flushedAt: Ticks = 0;

  constructor(
    { takes, outputs }: Channels,
    private readonly listener: OutboxListener,
  ) {
    [this.channels, this.outputs] = [takes, outputs];
    [this.lanes, this.batch] = [new Lanes(takes), new Batch(takes)];
  }

  get pending(): boolean {
    return this.lanes.length > 0 || !this.batch.isEmpty;
  }

  /** Whether more wait than the next batch can take. */
  get crowded(): boolean {
    return this.lanes.length > BATCH.frames;
  }

  /** Whether the last batch has yet to be confirmed. */
  get unconfirmed(): boolean {
    return !this.batch.isEmpty;
  }

  push(channel: number, given: Message): void {
    const { keep, isControl, peer, repeats } = this.channels[channel]!;
    const earlier = this.lasts.get(channel);
    const message = { ...given, channel };
    if (given.arrival === "again") {
      const last = earlier?.message.time === message.time ? earlier : { message, isDelivered: false, deliveries: 1 };
      this.lasts.set(channel, { ...last, isDelivered: last.isDelivered && !repeats, isWithdrawn: false });
      this.requeue(this.lanes.of(channel));
      return;
    }
    const isLinkOfOutput = isControl === true && peer === undefined;
    if (keep === "latest" || (isLinkOfOutput && earlier?.message.value === "up")) this.withdraw(channel);
    this.lasts.set(channel, { message, isDelivered: false, deliveries: 0, isWithdrawn: false });
    if (isLinkOfOutput && message.value === "down") this.lanes.alarm(message);
    else this.lanes.of(channel).push(message);
    if (this.lanes.length > MOST_WAITING) this.pushOut();
  }

  /** The channel's last message is not to be sent, unless its sender gives it again. */
  withdraw(channel: number): void {
    const last = this.lasts.get(channel);
    if (!last) return;
    last.isWithdrawn = true;
    this.lanes.remove((message) => message === last.message, [this.lanes.of(channel)]);
  }

  /** Tells a control channel that its link is down, for as long as it takes to send what waits. */
  interrupt(channel: number): void {
    this.lanes.alarm(control(channel, "down"));
  }

  /** After an outage, queues whatever stands and the board may lack. */
  repeat(): void {
    for (const [channel, last] of this.lasts) {
      const { isControl, repeats } = this.channels[channel]!;
      if (isControl || repeats) last.isDelivered = false;
    }
    for (const lane of this.lanes.all) this.requeue(lane);
  }

  /** An output has tripped, so what has waited since before then is no new command. */
  outdate({ restore }: OutputInfo, time: Ticks): void {
    if (restore === undefined) return;
    this.trippedAt.set(this.lanes.of(restore), time);
    this.requeue(this.lanes.of(restore));
  }

  /** Sends the next batch, or the last again. `epoch` is the host's model time when the board's was 0. */
  flush(now: Ticks, epoch: Ticks): void {
    this.flushedAt = now;
    if (this.batch.isEmpty && this.lanes.length > 0) {
      this.dropOutdated(now);
      const expiryOf = (message: Waiting): Ticks => this.expiryOf(message, now);
      for (let step; (step = this.lanes.peek()).length > 0 && this.batch.add(step, expiryOf, epoch);) {
        this.lanes.take(step.length);
      }
    }
    this.batch.bodies.forEach(this.listener.transmit);
  }

  /** The board expects this number next. */
  confirm(expected: number): void {
    if (!this.batch.reaches(expected)) {
      // Another host has had a turn.
      const events = this.batch.clear(expected).filter((message) => !this.isStanding(message));
      this.lose(events, "unconfirmed");
    }
    for (const message of this.batch.confirm(expected)) {
      const last = this.lasts.get(message.channel);
      if (this.isControl(message) && message.value === "tripped") this.owedTrips.delete(message.channel);
      if (last?.message !== message) continue;
      last.isDelivered = true;
      last.deliveries++;
      last.deliveredAt = this.flushedAt;
    }
    // From here on the board's value is the one that counts, and another host may change it.
    for (const [channel, { isDelivered, deliveredAt }] of this.lasts) {
      const isStored = this.channels[channel]!.persists && isDelivered && this.flushedAt > deliveredAt! + STORING_TIME;
      if (isStored) this.lasts.delete(channel);
    }
  }

  /** The board found so many messages of a channel too old to carry out. The last that it was sent may be one. */
  refuse(channel: number, count: number, hasStopped: boolean): void {
    const last = this.lasts.get(channel);
    const isRetried = !hasStopped && this.stands(channel) && this.channels[channel]!.expires === undefined;
    if (!isRetried && !this.channels[channel]!.isControl) this.listener.onGap(channel, count, "stale");
    if (!last?.isDelivered) return;
    last.isDelivered = false;
    last.deliveries--;
    if (!isRetried) this.miss(last);
  }

  /** The board has started afresh, and these outputs of it had been tripped. */
  restart(expected: number, tripped: readonly OutputInfo[]): void {
    // Whether the board carried out the last batch can no longer be found out, so its events are not sent again.
    const unconfirmed = this.batch.clear(expected).filter((message) => !this.isStanding(message));
    this.report(unconfirmed, "unconfirmed");
    for (const { restore } of tripped) if (restore !== undefined) this.owedTrips.add(restore);
    for (const [channel, last] of this.lasts) {
      const { keep, lane } = this.channels[channel]!;
      // A trip that was delivered is given back as the interlock that it set, if that still held.
      if (this.stands(channel)) last.isDelivered &&= keep === "trip";
      else if (lane !== undefined && (last.isDelivered || unconfirmed.includes(last.message))) {
        this.lasts.delete(channel);
        if (last.isDelivered) this.listener.onGap(channel, 1, "forgotten");
        this.listener.onForgotten(channel);
      }
    }
  }

  /** Reports what will now never be sent. */
  abandon(): void {
    this.reportOverflow();
    const isEvent = (message: Waiting): boolean => !this.isStanding(message);
    this.report(this.lanes.remove(isEvent), "stale");
    this.report(this.batch.clear().filter(isEvent), "unconfirmed");
  }

  /** Whether the channel's last message is sent until the board has it. */
  private stands(channel: number): boolean {
    const { keep, isControl } = this.channels[channel]!;
    return keep !== "all" || isControl === true;
  }

  /** Whether losing it on the way loses nothing, since it or a later one will be sent again. */
  private isStanding(message: Waiting): boolean {
    const { keep, isControl } = this.channels[message.channel]!;
    return isControl || keep === "latest" || (keep !== "all" && this.isLast(message));
  }

  private isLast(message: Waiting): boolean {
    return this.lasts.get(message.channel)?.message === message;
  }

  /** Old values go first, and are marked as old. An output is let go only after everything that it is to follow. */
  private requeue(lane: Waiting[]): void {
    const lacking = this.lackingIn(lane);
    const values = [...new Set([...lane, ...lacking])].filter((message) => !this.isControl(message));
    const isOld = (message: Waiting): boolean =>
      message.time < (this.trippedAt.get(lane) ?? -Infinity) ||
      (this.isLast(message) && this.lasts.get(message.channel)!.deliveries > 0);
    values.sort((a, b) => a.time - b.time);
    const [old, fresh] = [values.filter(isOld), values.filter((message) => !isOld(message))];
    const restores = this.outputs.flatMap(({ restore }) =>
      restore !== undefined && this.lanes.of(restore) === lane ? restore : [],
    );
    const links = lacking.filter((message) => this.isControl(message) && !restores.includes(message.channel));

    this.lanes.remove((message) => links.includes(message));
    lane.length = 0;
    lane.push(...restores.flatMap((channel) => this.opening(channel, old.length > 0)), ...old);
    lane.push(...restores.map((channel) => this.lasts.get(channel)?.message ?? control(channel, "over")), ...fresh);
    for (const link of links) {
      // Between one old value and the next, an output must not act on the first.
      if (link.value === "up" && old.length > 1) this.interrupt(link.channel);
      if (link.value === "down") this.lanes.alarm(link);
      else lane.push(link);
    }
  }

  /** The messages that stand in a lane, and that the board neither has nor is being sent. */
  private lackingIn(lane: Waiting[]): Waiting[] {
    return [...this.lasts.values()]
      .filter(({ isDelivered, isWithdrawn }) => !isDelivered && !isWithdrawn)
      .map(({ message }) => message)
      .filter((it) => this.lanes.of(it.channel) === lane && this.stands(it.channel) && !this.batch.has(it));
  }

  private opening(restore: number, hasOldValues: boolean): Waiting[] {
    if (this.owedTrips.has(restore)) return [control(restore, "tripped")];
    return hasOldValues ? [control(restore, "begun")] : [];
  }

  private isControl({ channel }: Waiting): boolean {
    return this.channels[channel]!.isControl === true;
  }

  /** The oldest of the longest lane makes room, but never a message that stands. */
  private pushOut(): void {
    const lane = this.lanes.all.reduce((longest, other) => (other.length > longest.length ? other : longest));
    const place = lane.findIndex((message) => !this.isStanding(message));
    if (place < 0) return;
    const [message] = lane.splice(place, 1) as [Waiting];
    this.overflowed.set(message.channel, (this.overflowed.get(message.channel) ?? 0) + 1);
    if (this.isLast(message)) this.miss(this.lasts.get(message.channel)!);
  }

  private dropOutdated(now: Ticks): void {
    this.reportOverflow();
    const isSuperseded = (message: Waiting): boolean => {
      const { keep, latency } = this.channels[message.channel]!;
      const isCrowded = this.lanes.of(message.channel).length > BATCH.frames;
      return keep === "level" && latency === undefined && isCrowded && !this.isLast(message);
    };
    this.lose(this.lanes.remove(isSuperseded), "superseded");
    const hasExpired = (message: Waiting): boolean => this.expiryOf(message, now) < now;
    this.lose(this.lanes.remove(hasExpired), "stale");
  }

  /** What stands is current until another replaces it, unless its coupling says otherwise. */
  private expiryOf(message: Waiting, now: Ticks): Ticks {
    const { expires, latency = 0, isControl } = this.channels[message.channel]!;
    if (isControl && message.value !== "up") return Infinity;
    const isCurrent = isControl || (this.stands(message.channel) && expires === undefined && !this.isReplaced(message));
    return (isCurrent ? Math.max(now, message.time) : message.time) + latency + toTicks(expires ?? DEFAULT_EXPIRY);
  }

  /** A trip that has been taken back must still trip, so only the same value replaces one. Readings are not trips. */
  private isReplaced(message: Waiting): boolean {
    const { keep, type } = this.channels[message.channel]!;
    if (keep !== "trip" || !["bool", "enum"].includes(type.kind)) return !this.isLast(message);
    const lane = this.lanes.of(message.channel);
    return lane.findLast(({ channel, value }) => channel === message.channel && value === message.value) !== message;
  }

  private lose(messages: readonly Waiting[], cause: GapCause): void {
    this.report(messages, cause);
    for (const message of messages) if (this.isLast(message)) this.miss(this.lasts.get(message.channel)!);
  }

  private miss(last: Last): void {
    last.isWithdrawn = true;
    this.listener.onMiss(last.message.channel);
  }

  private report(messages: readonly Waiting[], cause: GapCause): void {
    const counts = new Map<number, number>();
    for (const { channel } of messages) counts.set(channel, (counts.get(channel) ?? 0) + 1);
    for (const [channel, count] of counts) this.listener.onGap(channel, count, cause);
  }

  private reportOverflow(): void {
    for (const [channel, count] of this.overflowed) this.listener.onGap(channel, count, "overflow");
    this.overflowed.clear();
  }
}
