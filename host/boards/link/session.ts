// The host's end of one connection. The timeouts of the protocol are here, so that a board needs none.
import { AnswerField, KIND, named, StatusField } from "../../../runtime/protocol/fields.ts";
import { createReader, frame } from "../../../runtime/protocol/frames.ts";
import { ACKNOWLEDGE, FRAME_OVERHEAD, POLL, READ, RESTART } from "../../../runtime/protocol/link.ts";
import { REWIND, SMALLEST_WINDOW, STATUS, TEXT, TRACE } from "../../../runtime/protocol/link.ts";
import type { Clock } from "../../../runtime/realtime/program.ts";
import type { Ticks } from "../../../runtime/time.ts";
import { Sleeper } from "../../support/clocks/waiting.ts";
import type { Connection } from "../transport/index.ts";
import type { ClockSample } from "./clock-estimate.ts";
import { answersHello, newHello, readGreeting, type Answer as Line, type Greeting, type Trust } from "./handshake.ts";
import type { Inbox } from "./inbox.ts";
import { CHECKSUM } from "./seals.ts";
import { acceptOffer, isOffer, type PrivateConnection } from "./tunnel.ts";

export interface Status extends ClockSample {
  /** The board's model time when it read its clock. It is negative until the model starts. */
  readonly time: Ticks;
  /** The numbers of the next message that it will send, and of the next that it will take. */
  readonly next: number;
  readonly expected: number;
  /** Changes whenever its health does. */
  readonly counters: number;
  /** Changes whenever a message that it keeps does. */
  readonly changes: number;
  /** Whether messages are waiting to leave. */
  readonly congested: boolean;
  /** How many messages this boot has put in its log. */
  readonly logged: number;
}

export interface Steering {
  /** The board's clock at model time 0, in microseconds. */
  readonly origin: number;
  /** Ticks in a thousand seconds of that clock. */
  readonly rate: number;
}

/** The board has gone quiet, or the connection has closed. */
export class Silence extends Error {}

interface Answer {
  readonly fields: readonly string[];
  readonly sentAt: number;
  readonly receivedAt: number;
  /** Whether the request was sent more than once, so that the times may not belong together. */
  readonly wasRepeated: boolean;
}

const LONGEST_FRAME = 4096;
/** Seconds to wait for an answer. */
const PATIENCE = { least: 0.25, first: 0.6, most: 1.5 };
/** Seconds for a byte at 9600 baud. */
const SLOWEST_BYTE = 1 / 960;
/** Seconds for a round trip in which a board can use little of its window. */
const QUICK_TRIP = 0.01;
/** A board that talks on but will not answer is asked this often. */
const MOST_ATTEMPTS = 4;
const TOKENS = 1000;

export class Session {
  /** Where messages go. Until it is set, the board is not asked for any. */
  inbox: Inbox | undefined;
  /** Something was lost, and a poll would find out what. */
  onDoubt: (() => void) | undefined;
  damagedFrames = 0;
  roundTrip = 0;
  closed = false;
  private greeting: Greeting | undefined;
  /** The last hello, and the frame that answered it. */
  private hello: { nonce: string; answer?: Line } | undefined;
  /** What frames go through, if the board has a key. */
  private tunnel: (PrivateConnection & { node: string }) | undefined;
  /** Bytes that the board has written since its greeting began, and how many it may. */
  private received = 0;
  private granted = 0;
  private heardAt = -Infinity;
  private rewoundTo = -1;
  private patience = PATIENCE.first;
  private unanswered = 0;
  private token = 0;
  private awaited: ((fields: readonly string[]) => void) | undefined;
  private longestAnswer = 0;
  private readonly sleeper: Sleeper;
  private detach: (() => void) | undefined;

  constructor(
    readonly connection: Connection,
    private readonly trust: Trust,
    private readonly clock: Clock,
    private readonly longestFrame = LONGEST_FRAME,
  ) {
    this.sleeper = new Sleeper(clock);
    this.use(undefined);
    void connection.closed.then(() => this.release());
  }

  /** Stops using the connection, and leaves it open. */
  release(): void {
    this.closed = true;
    this.use(undefined);
    this.sleeper.wake();
  }

  /** Says hello until the board answers, for about so many seconds. This starts the byte counts afresh. */
  async greet(seconds: number): Promise<Greeting> {
    const deadline = this.clock.now() + seconds;
    let patience = this.patience;
    do {
      this.greeting = this.inbox = undefined;
      this.use(undefined);
      let answer = await this.sayHello(patience);
      if (answer && isOffer(answer[1], this.hello!.nonce)) {
        this.use(await acceptOffer(this.connection, answer, this.trust));
        answer = await this.sayHello(patience);
      }
      this.greeting = answer && readGreeting(answer, this.tunnel?.node, this.trust);
      if (this.greeting) return this.greeting;
      patience = Math.min(patience * 1.5, PATIENCE.most);
    } while (!this.closed && this.clock.now() < deadline);
    throw new Silence();
  }

  /** @param leads Whether this host keeps the outputs that other nodes drive from going safe. */
  async poll(leads: boolean, steering: Steering | undefined): Promise<Status> {
    const details = `${Number(leads)}${steering ? `,${steering.origin},${steering.rate}` : ""}`;
    const { fields, sentAt, receivedAt } = await this.ask(POLL, details);
    const { next, expected, clock, time, counters, changes, waiting, logged = 0 } = named(StatusField, fields);
    const counts = {
      expected: Number(expected),
      counters: Number(counters),
      changes: Number(changes),
      logged: Number(logged),
    };
    const isSound = [Number(clock), ...Object.values(counts)].every(Number.isSafeInteger) && Number(time) < Infinity;
    if (!isSound) throw new Silence();
    const sample = { sentAt, board: Number(clock) / 1e6, receivedAt };
    return { ...sample, ...counts, time: Number(time), next: Number(next), congested: waiting === "1" };
  }

  /** Has the board make its outputs safe and reboot. Its model then waits so many seconds to be steered. */
  async restart(hold: number): Promise<void> {
    await this.ask(RESTART, String(hold));
  }

  /** The most text in one answer. */
  get pieceLength(): number {
    return Math.min(this.greeting!.window, this.longestFrame) - FRAME_OVERHEAD;
  }

  /** Tells the board's tracer how much has been read, and perhaps reads on. */
  trace(taken: number, reads: boolean, command: string): Promise<string> {
    return this.readOnce(`${TRACE},${taken},${taken + (reads ? this.pieceLength : 0)},${command}`);
  }

  /** Gives the answer to one read. */
  async readOnce(details: string): Promise<string> {
    const { fields } = await this.ask(READ, details);
    return fields.slice(AnswerField.text).join();
  }

  /** Reads one of the board's texts, or as much as `longest`. */
  async read(name: string, longest: number): Promise<string> {
    const length = this.pieceLength;
    let text = "";
    for (let more = true; more && text.length < longest;) {
      const piece = await this.readOnce(`${name},${text.length},${text.length + length}`);
      text += piece;
      more = piece.length === length;
    }
    return text;
  }

  /**
   * A read for a node that has no messages, and no model to keep in time, so that its writes may block. Gives the
   * fields of the text, or undefined if the waits ran out.
   */
  async readUnlimited(details: string, waits: Iterable<number>): Promise<readonly string[] | undefined> {
    this.granted = Infinity;
    const answer = await this.request(READ, details, waits);
    return answer?.fields.slice(AnswerField.text);
  }

  /** Has the board send, or send again, every message from the one that the inbox expects. */
  rewind(): void {
    this.rewoundTo = this.inbox!.expected;
    this.control(REWIND);
  }

  send(body: string): void {
    if (!this.greeting || this.closed) return;
    const line = frame(CHECKSUM, body);
    this.unanswered += line.length;
    (this.tunnel ?? this.connection).write(line);
  }

  /** Reads and writes through this tunnel from now on, or with none on the connection itself. */
  private use(tunnel: Session["tunnel"]): void {
    this.detach?.();
    this.tunnel?.leave();
    this.tunnel = tunnel;
    if (this.closed) return tunnel?.leave();
    const read = createReader(this.longestFrame, (check, body) => this.hear(check, body));
    this.detach = (tunnel ?? this.connection).onData((text) => {
      read(text);
      this.grantIfNeeded();
    });
  }

  private async sayHello(patience: number): Promise<Line | undefined> {
    const { nonce, line } = newHello();
    const hello: Session["hello"] = (this.hello = { nonce });
    (this.tunnel ?? this.connection).write(line);
    await this.sleeper.until(() => this.closed || hello.answer !== undefined, patience);
    return hello.answer;
  }

  private async ask(kind: string, details: string): Promise<Answer> {
    const answer = await this.request(kind, details, this.waitsWhileHeard());
    if (!answer) {
      this.adapt(this.patience / 2);
      throw new Silence();
    }
    this.unanswered = 0;
    if (!answer.wasRepeated) this.adapt(answer.receivedAt - answer.sentAt);
    return answer;
  }

  /** A board that has said nothing at all may have rebooted, and then only a hello will do. */
  private *waitsWhileHeard(): Generator<number> {
    for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      const askedAt = this.clock.now();
      yield this.patience + Math.min(this.unanswered * SLOWEST_BYTE, 0.5);
      if (this.heardAt <= askedAt) return;
    }
  }

  /** Sends a request before each of the waits, which are in seconds, until it is answered. */
  private async request(kind: string, details: string, waits: Iterable<number>): Promise<Answer | undefined> {
    const sentAt = this.clock.now();
    let attempts = 0;
    let answer: Answer | undefined;
    this.token = (this.token + 1) % TOKENS;
    this.longestAnswer = kind === READ ? Infinity : SMALLEST_WINDOW;
    this.awaited = (fields) => {
      answer = { fields, sentAt, receivedAt: this.clock.now(), wasRepeated: attempts > 1 };
    };
    for (const wait of waits) {
      attempts++;
      this.control(kind, `,${this.token},${details}`);
      if (await this.sleeper.until(() => this.closed || answer !== undefined, wait)) break;
    }
    this.awaited = undefined;
    return answer;
  }

  private adapt(trip: number): void {
    this.roundTrip = trip;
    this.patience = Math.min(Math.max(3 * trip, 0.6 * this.patience, PATIENCE.least), PATIENCE.most);
  }

  /** Every frame but a message carries the grant and the acknowledgement. */
  private control(kind: string, rest = ""): void {
    if (this.granted < Infinity) this.granted = this.received + (this.greeting?.window ?? 0);
    this.send(`${kind},${this.granted},${this.inbox?.expected ?? 0}${rest}`);
  }

  /** Each frame costs the board time, so this waits until it could run short, or has an answer to fit in. */
  private grantIfNeeded(): void {
    if (!this.greeting) return;
    const { window } = this.greeting;
    const left = this.granted - this.received;
    const inFlight = this.roundTrip < QUICK_TRIP ? window / 4 : window / 2;
    const message = (this.inbox?.longest ?? 0) + (FRAME_OVERHEAD * 2) / 3;
    const needed = Math.max(inFlight, message, this.awaited ? this.longestAnswer : 0);
    if (left < Math.min(needed, window) && (this.inbox ?? this.awaited)) this.control(ACKNOWLEDGE);
  }

  private hear(check: string, body: string): void {
    const length = check.length + body.length + 2;
    if (!this.greeting) this.hearGreeting(check, body, length);
    else if (CHECKSUM.verify(check, body)) this.hearFrame(body.split(","), length);
    else {
      this.damagedFrames++;
      this.onDoubt?.();
    }
  }

  private hearGreeting(check: string, body: string, length: number): void {
    if (!this.hello || this.hello.answer) return;
    if (!answersHello(body, this.hello.nonce) && !isOffer(body, this.hello.nonce)) return;
    this.hello.answer = [check, body];
    this.received = length;
    this.sleeper.wake();
  }

  private hearFrame(fields: readonly string[], length: number): void {
    const kind = fields[KIND];
    this.heardAt = this.clock.now();
    // A status says how much came before it, which makes up for lost frames.
    this.received = (kind === STATUS ? Number(fields[StatusField.written]) || 0 : this.received) + length;
    if (kind === STATUS || kind === TEXT) {
      if (Number(fields[AnswerField.token]) !== this.token) return;
      this.awaited?.(fields);
      this.awaited = undefined;
      this.sleeper.wake();
    } else if (this.inbox && !this.inbox.take(fields) && this.rewoundTo !== this.inbox.expected) {
      this.rewind();
      this.onDoubt?.();
    }
  }
}
