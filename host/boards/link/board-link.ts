// The states of the link to one board, across its connections and its reboots, and the polling that moves between them.
import { BATTERY_SILENCE, SILENCE } from "../../../runtime/protocol/link.ts";
import type { LinkState } from "../../../runtime/network/link-status.ts";
import { HOST } from "../../../runtime/network/network.ts";
import { toMilliseconds, toTicks, type Ticks } from "../../../runtime/time.ts";
import type { Script } from "../../build/bundle.ts";
import type { Channels } from "../../contracts/channels.ts";
import type { Manifest } from "../../contracts/manifest.ts";
import { Refusal, type Greeting } from "./handshake.ts";
import { Inbox } from "./inbox.ts";
import { everyMessage, isFor, type Message } from "../../contracts/message.ts";
import { readCounts, readFault } from "./reports.ts";
import { Silence, type Session, type Status } from "./session.ts";
import { Sleeper } from "../../support/clocks/waiting.ts";
import type { Troubles } from "./board-health.ts";
import { BoardTime, type Timeline } from "./board-time.ts";
import { BoardTrace } from "./board-trace.ts";
import { Boot } from "./boot.ts";
import type { GapCause } from "../../contracts/events.ts";
import { BoardLog, type LogOwner } from "./log/board-log.ts";
import { Outbox } from "./outbox.ts";
import type { Outputs } from "./outputs.ts";

export interface LinkOwner extends LogOwner {
  readonly outputs: Outputs;
  /** Absent if the owner only watches, in the board's own time. It gives undefined until the run has a start. */
  readonly timeline?: () => Timeline | undefined;
  readonly onMessage: (channel: number, message: Message) => void;
  readonly onState?: (state: LinkState) => void;
  /** Called after each status, for whoever waits on the link. */
  readonly onProgress?: () => void;
}

/** The program that a board was found to run. */
export interface Identity {
  readonly id: number;
  readonly manifest: Manifest;
  readonly script?: Script;
}

/** Seconds between health events, unless something changes. */
const HEALTH_INTERVAL = 1;
/** A model this young, which no host has commanded, has nothing to lose by a restart. */
const JUST_STARTED = toTicks(60_000);
/** Seconds for which a board that is restarted to be recorded waits for the host, enough to join a Wi-Fi network. */
const RECORDING_HOLD = 20;
/** Seconds for which a board may leave commands untaken and still be told that a host leads it. */
const TAKING_TIME = 1;

/** When things last happened, in seconds on the host's clock. */
interface Moments {
  answered: number;
  /** A poll was sent that found nothing missing. */
  complete: number;
  healthReported: number;
  /** The board had taken all that it had been sent. */
  confirmed: number;
}

/**
 * - absent: there is no connection.
 * - synchronising: the board has greeted the host, and no message moves until their clocks agree.
 * - up: messages move. A board that misses a poll and answers the next hello stays up.
 */
type State = { readonly name: "absent" } | { readonly name: "synchronising" | "up"; readonly session: Session };

export class BoardLink {
  readonly trace: BoardTrace;
  private state: State = { name: "absent" };
  private boot: Boot | undefined;
  private leads = false;
  private restartWanted = false;
  /** The report that was last told of, which the board still has after a restart. */
  private lastFault: string | undefined;
  /** Seconds for which the board may be silent. */
  private silence = SILENCE;
  private readonly at: Moments = { answered: 0, complete: -Infinity, healthReported: -Infinity, confirmed: 0 };
  private readonly outbox: Outbox;
  private readonly sleeper: Sleeper;
  /** The channel on which the board's model hears of its link to the host, or -1. */
  private readonly hostState: number;
  /** The time of each channel's last message, which a move of the epoch must not take the next one behind. */
  private readonly stamps: Ticks[] = [];

  constructor(
    private readonly channels: Channels,
    private readonly owner: LinkOwner,
  ) {
    const { node, takes } = channels;
    this.sleeper = new Sleeper(owner.clock);
    this.trace = new BoardTrace(owner.clock, () => this.sleeper.wake());
    this.hostState = takes.findIndex(({ peer }) => peer === HOST);
    this.outbox = new Outbox(channels, {
      transmit: (body) => this.session?.send(body),
      onGap: (channel, count, cause) => this.gap(HOST, node, takes[channel]!.name, count, cause),
      onForgotten: (channel) => owner.outputs.outdate(takes[channel]!),
      onMiss: (channel) => owner.outputs.miss(takes[channel]!),
    });
    owner.outputs.add(channels, (channel, value) => this.send(channel, { value, time: 0 }, HOST));
    owner.outputs.setPresent(node, false);
  }

  get up(): boolean {
    return this.state.name === "up";
  }

  get connected(): boolean {
    return this.state.name !== "absent";
  }

  /** Whether the board could be started now, or has been. */
  get synchronised(): boolean {
    return this.connected && this.time.estimate.ready;
  }

  /** Whether it has yet to confirm something that it was sent, or is still being traced. */
  get busy(): boolean {
    return this.up && (this.outbox.pending || this.trace.active || this.restartWanted);
  }

  /** Whether any of its outputs goes safe without the host. */
  get followsHost(): boolean {
    return this.channels.outputs.some(({ link }) => link !== undefined);
  }

  get time(): BoardTime {
    return this.boot?.time ?? new BoardTime();
  }

  /** Seconds. */
  get roundTrip(): number {
    return this.session?.roundTrip ?? 0;
  }

  private get session(): Session | undefined {
    return this.state.name === "absent" ? undefined : this.state.session;
  }

  /** Polls at once. The function returned says whether what the board had sent by now has come. */
  catchUp(): () => boolean {
    const since = this.owner.clock.now();
    this.sleeper.wake();
    return () => !this.connected || this.at.complete >= since;
  }

  /** @param sender Who stands by the message. */
  send(channel: number, message: Message, sender: string): void {
    const terms = this.channels.takes[channel]!;
    const { outputs } = this.owner;
    if (!isFor(terms, message) || outputs.isOverruled(terms, message)) return;
    outputs.announce(terms, message, sender);
    this.outbox.push(channel, message);
    outputs.give(terms, message, sender);
    if (this.up) this.sleeper.wake();
  }

  withdraw(channel: number): void {
    this.outbox.withdraw(channel);
  }

  /** Takes or gives up charge of the board. Without a leader, it takes its link for lost. */
  lead(leads: boolean): void {
    if (leads === this.leads) return;
    this.leads = leads;
    if (this.hostState >= 0) this.send(this.hostState, { value: leads ? "up" : "down", time: 0 }, HOST);
  }

  /** Polls at once, on the timeline if there now is one. */
  hurry(): void {
    this.follow();
    this.sleeper.wake();
  }

  /** Has the board make its outputs safe and reboot. */
  restart(): void {
    this.restartWanted = true;
    this.sleeper.wake();
  }

  /** Reports whatever was left undelivered. */
  end(): void {
    this.outbox.abandon();
  }

  /** Keeps the link up over a session that has just been greeted. Returns once the session is of no more use. */
  async serve(session: Session, first: Greeting, identity: Identity): Promise<void> {
    if (this.session && first.boot !== this.boot?.name) {
      throw new Refusal(`another board, on ${this.session.connection.address}, is already "${this.channels.node}"`);
    }
    this.session?.release();
    this.state = { name: this.up ? "up" : "synchronising", session };
    this.at.answered = this.owner.clock.now();
    this.silence = Math.min(Math.max(identity.manifest.settings.silence ?? 0, SILENCE), BATTERY_SILENCE);
    session.onDoubt = () => this.sleeper.wake();
    void session.connection.closed.then(session.onDoubt);
    let cause = "it runs a different program now";
    try {
      for (let greeting = first; greeting.id === identity.id;) {
        await this.converse(session, greeting, identity).catch(ignoreSilence);
        greeting = await session.greet(this.at.answered + this.silence - this.owner.clock.now());
      }
    } catch (error) {
      cause = session.closed ? "the connection closed" : `nothing was heard for ${this.silence} s`;
      ignoreSilence(error);
    } finally {
      if (this.session === session) this.goDown({ name: "absent" }, cause);
    }
  }

  /** Polls for as long as the board answers. */
  private async converse(session: Session, greeting: Greeting, identity: Identity): Promise<void> {
    const { outbox, owner, at } = this;
    if (greeting.boot !== this.boot?.name) await this.beginBoot(session, greeting, identity);
    const boot = this.boot!;
    const { inbox, time } = boot;
    inbox.skipTo(greeting.acknowledged);
    outbox.confirm(greeting.expected);
    // A session that has been replaced must leave the sleeper to its successor.
    while (!session.closed) {
      if (!session.inbox || !outbox.unconfirmed) at.confirmed = owner.clock.now();
      if (session.inbox) outbox.flush(owner.now(), time.epoch!);
      const taken = inbox.expected;
      if (this.restartWanted) {
        this.restartWanted = false;
        await session.restart(this.trace.records ? RECORDING_HOLD : 0);
      }
      await this.trace.command(session);
      const leads = this.leads && owner.clock.now() < at.confirmed + TAKING_TIME;
      const status = await session.poll(leads, time.steering);
      if (this.trace.beginning && (await this.restartsToRecord(session, status))) continue;
      await this.absorb(session, status, identity);
      const hasAll = session.inbox && boot.hasAll(status);
      if (session.inbox) await boot.keepUp(session, status);
      else if (this.untilStart() <= 0) await this.goUp(session, boot, status);
      const drains = session.inbox && (await boot.log?.drain(session, status, time.epoch!, () => outbox.pending));
      if (hasAll && boot.log?.hasAll(status) !== false) at.complete = status.sentAt;
      owner.onProgress?.();
      const pause = drains ? 0 : this.pause(session, inbox.expected > taken);
      await (session.inbox ? this.trace.readFor(session, pause, this.sleeper) : this.sleeper.sleep(pause));
    }
  }

  /** A replay needs a board's start. One that reboots later is left to its work, and one that failed as it is. */
  private async restartsToRecord(session: Session, { time }: Status): Promise<boolean> {
    const { isInherited, isReboot } = this.boot!;
    const mayRestart = this.trace.restartsFirst || (time < JUST_STARTED && !isInherited);
    const restarts = time >= 0 && mayRestart && !isReboot && (await readCounts(session)).fault === 0;
    if (restarts) this.restart();
    else this.trace.begin(time < 0);
    return restarts;
  }

  /** Seconds until the next poll. Answers go ahead of messages, so on a busy line polls must leave time for those. */
  private pause(session: Session, messagesFlow: boolean): number {
    const { estimate, steering } = this.time;
    if (!session.inbox) return steering ? 0 : Math.min(estimate.interval, this.untilStart());
    const fairShare = Math.min(4 * session.roundTrip, 1);
    if (!this.outbox.pending)
      return Math.max(estimate.interval, fairShare, this.silence > SILENCE ? this.silence / 3 : 0);
    return this.outbox.crowded && messagesFlow ? fairShare : 0;
  }

  private async beginBoot(session: Session, greeting: Greeting, { manifest }: Identity): Promise<void> {
    const { channels, owner, stamps } = this;
    const { node, sends, takes } = channels;
    const inbox = new Inbox(sends, greeting.acknowledged, {
      onMessage: (channel, message) => this.receive(channel, message, boot.time.epoch!),
      onGap: (channel, count, cause) => {
        if (!sends[channel!]?.isHidden) this.gap(node, HOST, sends[channel!]?.name, count, cause);
      },
    });
    const log = sends.some((channel) => channel.log) ? new BoardLog(channels, owner) : undefined;
    const boot: Boot = new Boot(greeting, this.boot !== undefined, inbox, log);
    const commanded = boot.isInherited ? await boot.health.inherit(session) : [];
    this.goDown({ name: "synchronising", session }, "it rebooted");
    this.boot?.end(owner.now());
    this.outbox.restart(greeting.expected, owner.outputs.beginBoot(node));
    for (const channel of commanded) if (takes[channel]) owner.outputs.inherit(takes[channel]);
    this.restartWanted = false;
    this.trace.beginBoot(manifest);
    if (!owner.timeline) stamps.length = 0;
    this.boot = boot;
  }

  private receive(channel: number, message: Message, epoch: Ticks): void {
    const { node, sends, outputs } = this.channels;
    let time = message.time + epoch;
    if (isFor(everyMessage(sends[channel]!.sending), message)) {
      this.stamps[channel] = time = Math.max(this.stamps[channel] ?? -Infinity, time);
      this.owner.outputs.hear(node, channel, message.value, time);
    }
    const reporting = message.arrival === "early" ? outputs.find(({ holds }) => holds === channel) : undefined;
    if (reporting && this.owner.outputs.isNewTrip(node, reporting, message.value)) this.outbox.outdate(reporting, time);
    this.owner.onMessage(channel, { ...message, time });
  }

  private async absorb(session: Session, status: Status, identity: Identity): Promise<void> {
    const { time, health } = this.boot!;
    this.at.answered = status.receivedAt;
    this.outbox.confirm(status.expected);
    time.observe(status);
    this.follow();
    if (!this.up) return;
    const troubles = await health.update(session, status.counters);
    if (troubles) this.actOn(troubles, identity);
    if (status.receivedAt - this.at.healthReported < HEALTH_INTERVAL) return;
    this.at.healthReported = status.receivedAt;
    this.owner.emit({ kind: "health", ...this.here(), ...health.figures(session, time) });
  }

  private actOn({ stale, late, fellSilent, fault, keptFault }: Troubles, { manifest, script }: Identity): void {
    const { owner, outbox } = this;
    const { node, takes } = this.channels;
    const { time, inbox, health } = this.boot!;
    const refused = stale.flatMap((count, channel) => (count > 0 && takes[channel] ? [[channel, count] as const] : []));
    for (const [channel, count] of refused) outbox.refuse(channel, count, health.hasFault);
    if (late > 0) owner.emit({ kind: "late", ...this.here(), count: late });
    // A model that has stopped would only find them stale again.
    if (!health.hasFault && (refused.length > 0 || fellSilent)) outbox.repeat();
    if (keptFault && keptFault !== this.lastFault) {
      const { message, path, location } = readFault(keptFault, manifest, script);
      owner.emit({ kind: "earlierFault", ...this.here(), message, path, location });
    }
    this.lastFault = fault ?? keptFault ?? this.lastFault;
    if (!fault) return;
    const { time: ownTime = owner.now() - time.epoch!, ...details } = readFault(fault, manifest, script);
    inbox.stop(ownTime);
    owner.emit({ kind: "fault", node, time: toMilliseconds(ownTime + time.epoch!), ...details });
    owner.outputs.setPresent(node, false);
    owner.onState?.("down");
  }

  private follow(): void {
    const { timeline } = this.owner;
    if (!timeline) this.time.epoch = 0;
    const hostTime = timeline?.();
    const shift = hostTime ? this.time.follow(hostTime) : 0;
    if (shift) this.owner.emit({ kind: "clock", ...this.here(), shift: toMilliseconds(shift) });
  }

  /** Seconds until the clocks agree and both models are running. */
  private untilStart(): number {
    const { epoch, estimate } = this.time;
    if (epoch === undefined || !estimate.ready) return Infinity;
    return this.owner.timeline ? (Math.max(epoch, 0) - this.owner.now()) / 1e6 : 0;
  }

  private async goUp(session: Session, boot: Boot, status: Status): Promise<void> {
    const { outputs } = this.owner;
    const latest = await boot.readLatest(session, status);
    if (this.session !== session) return;
    const wasUp = this.up;
    if (!wasUp) {
      this.state = { name: "up", session };
      if (boot.isInherited && !boot.hasBeenUp && this.leads && this.hostState >= 0)
        this.outbox.interrupt(this.hostState);
      this.outbox.repeat();
      if (boot.isReboot && !boot.hasBeenUp) this.announce("rebooted");
      boot.hasBeenUp = true;
      this.announce("up");
      boot.inbox.after(status.time, () => outputs.setPresent(this.channels.node, this.up && !boot.health.hasFault));
    }
    boot.resume(session, status, latest);
    if (!wasUp) this.sleeper.wake();
  }

  private goDown(next: State, cause: string): void {
    const wasUp = this.up;
    this.state = next;
    this.owner.outputs.setPresent(this.channels.node, false);
    if (!wasUp) return;
    this.boot!.inbox.lose();
    this.announce("down", cause);
  }

  /** To other nodes, a board whose model has stopped is as good as gone. */
  private announce(state: LinkState, cause?: string): void {
    this.owner.emit({ kind: "link", ...this.here(), state, ...(cause && { cause }) });
    if (!this.boot!.health.hasFault) this.owner.onState?.(state);
  }

  private gap(from: string, to: string, port: string | undefined, count: number, cause: GapCause): void {
    this.owner.emit({ kind: "gap", time: this.here().time, from, to, ...(port && { port }), count, cause });
  }

  private here(): { time: number; node: string } {
    return { time: toMilliseconds(Math.max(this.owner.now(), 0)), node: this.channels.node };
  }
}

function ignoreSilence(error: unknown): void {
  if (!(error instanceof Silence)) throw error;
}
