// The host's end of a board's log, for one boot: it reads the cells that it lacks, dates them, and tells the board the time.
import { crc32 } from "node:zlib";
import { UserError } from "../../../../runtime/errors.ts";
import { HOST } from "../../../../runtime/network/network.ts";
import { LOG } from "../../../../runtime/protocol/link.ts";
import { OVERWRITTEN } from "../../../../runtime/protocol/log.ts";
import type { Clock } from "../../../../runtime/realtime/program.ts";
import { toMilliseconds, type Ticks } from "../../../../runtime/time.ts";
import type { Channels } from "../../../contracts/channels.ts";
import type { RunListener } from "../../../contracts/events.ts";
import { formatDuration } from "../../../support/text/duration.ts";
import { messages } from "../../../support/text/messages.ts";
import type { Session, Status } from "../session.ts";
import { CellReader, type Cell } from "./cells.ts";
import { describeLog, type Description } from "./description.ts";
import { Entries } from "./entries.ts";
import { isoOf, type Entry, type Ledger } from "./ledger.ts";

export interface LogOwner {
  readonly clock: Clock;
  readonly emit: RunListener;
  /** The host's model time now. */
  readonly now: () => Ticks;
  /** The UTC of one of the host's model times. Both are in milliseconds. */
  readonly utcAt: (time: number) => number;
  readonly ledger: Ledger;
}

/** Seconds of reading between polls, and before a ledger that has failed is tried again. */
const SLICE = 0.5;
const RETRY_INTERVAL = 60;
/** Milliseconds by which a board's date may be out, and for which a telling will do while messages come. */
const LARGEST_ERROR = 20;
const TELLING_INTERVAL = 60_000;

export class BoardLog {
  private readonly reader: CellReader;
  private session: Session | undefined;
  private board!: Description;
  /** The number of the next cell to read, once the ledger's place has been checked, and the bytes so far read of it. */
  private next: number | undefined;
  private unread = Buffer.alloc(0);
  private readonly entries = new Entries();
  private failure: { readonly cause: string; readonly at: number } | undefined;

  constructor(
    private readonly channels: Channels,
    private readonly owner: LogOwner,
  ) {
    this.reader = new CellReader(channels.sends);
  }

  /** Whether every cell that the board had written before a status has been read. */
  hasAll({ logged }: Status): boolean {
    return this.next !== undefined && this.next >= this.board.first + logged;
  }

  /**
   * Reads for a short while. Returns whether it would go on at once.
   *
   * @param epoch The host's model time when the board's was 0.
   * @param isWanted Whether the link is needed for something else.
   */
  async drain(session: Session, status: Status, epoch: Ticks, isWanted: () => boolean): Promise<boolean> {
    const { clock, utcAt } = this.owner;
    const [origin, now] = [Math.round(utcAt(toMilliseconds(epoch))), Math.floor(toMilliseconds(status.time))];
    // Another host may have told the board the time since the last session.
    if (session !== this.session) this.board = await describeLog(session);
    this.session = session;
    const end = this.board.first + status.logged;
    this.next ??= await this.findPlace(session, end);
    if (this.next === undefined) return false;

    const from = this.next;
    const deadline = clock.now() + SLICE;
    let flows = true;
    while (flows && this.next < end) {
      flows = await this.readOn(session, end, (cell) => this.take(cell, origin, now));
      if (clock.now() >= deadline || isWanted()) break;
    }
    if (this.next >= end) this.entries.closeUndated(origin + Math.min(now, 0));
    this.commit();
    if (this.next < end) return flows;

    if (now < 0) return false;
    const isOld = this.next > from && now > this.board.toldAt + TELLING_INTERVAL;
    if (isOld || Math.abs(origin - this.board.origin) > LARGEST_ERROR)
      this.board = await describeLog(session, { next: end, origin, toldAt: now });
    return false;
  }

  /** The number after the ledger's last, or 0 if this is not the log which that came from. Nothing if the link is busy. */
  private async findPlace(session: Session, end: number): Promise<number | undefined> {
    const { last } = this.owner.ledger;
    if (!last) return 0;
    this.entries.follow(last);
    let bytes = Buffer.alloc(0);
    while (last.number < end && bytes.length < this.reader.size) {
      const piece = await this.readPiece(session, last.number, bytes.length, last.number + 1);
      if (piece === OVERWRITTEN) return last.number + 1;
      if (piece.length === 0) return undefined;
      bytes = Buffer.concat([bytes, piece]);
    }
    if (last.number < end && crc32(bytes) === last.check) return last.number + 1;
    this.entries.follow(undefined);
    this.tell("is a new one, so it is read from its start");
    return 0;
  }

  /** From within one cell, and up to the start of another in the same page. It is empty while live messages wait. */
  private async readPiece(
    session: Session,
    cell: number,
    skip: number,
    to: number,
  ): Promise<Buffer | typeof OVERWRITTEN> {
    const length = Math.min((to - cell) * this.reader.size - skip, Math.floor(session.pieceLength / 4) * 3);
    const text = await session.readOnce(`${LOG},${cell},${length},${skip}`);
    return text === OVERWRITTEN ? text : Buffer.from(text, "base64").subarray(0, length);
  }

  /** Returns false if the board had live messages to send instead. */
  private async readOn(session: Session, end: number, take: (cell: Cell) => void): Promise<boolean> {
    const { reader, owner } = this;
    const { missing } = this.entries;
    const { pageCells, pages } = this.board;
    let next = this.next!;
    const oldest = (Math.ceil(end / pageCells) - pages) * pageCells;
    const to = Math.min(Math.max(next - (next % pageCells) + pageCells, oldest), end);
    const piece = next < oldest ? OVERWRITTEN : await this.readPiece(session, next, this.unread.length, to);
    if (piece === OVERWRITTEN) {
      missing.overwritten += to - next;
      [this.next, this.unread] = [to, Buffer.alloc(0)];
      return true;
    }
    let bytes = Buffer.concat([this.unread, piece]);
    for (; bytes.length >= reader.size; bytes = bytes.subarray(reader.size)) {
      const cell = reader.read(next++, bytes.subarray(0, reader.size), owner.utcAt(toMilliseconds(owner.now())));
      if (cell) take(cell);
      else missing.torn++;
    }
    [this.next, this.unread] = [next, bytes];
    return piece.length > 0;
  }

  /**
   * @param origin The UTC at which the board's model time was 0, going by its clock now.
   * @param now That model time, in milliseconds.
   */
  private take(cell: Cell, origin: number, now: number): void {
    const isOfThisBoot = cell.number >= this.board.first;
    const isDated = cell.counts === "dated";
    if (!isOfThisBoot && !isDated) {
      this.entries.addUndated(cell);
      return;
    }
    const utc = isDated ? cell.stamp + (isOfThisBoot ? this.driftAt(cell.stamp, origin, now) : 0) : origin + cell.stamp;
    this.entries.addDated(cell, utc, isOfThisBoot ? Math.min(origin, utc) : utc);
  }

  /** The board's date was right when it was told, and is taken to have gone wrong at an even pace since. */
  private driftAt(date: number, origin: number, now: number): number {
    const { origin: told, toldAt } = this.board;
    const share = (date - told - toldAt) / (now - toldAt);
    // No clock is out by more than the time that has passed, so then it is one of the hosts' that was wrong.
    const isDrift = share > 0 && Math.abs(origin - told) < now - toldAt;
    return isDrift ? Math.round((origin - told) * Math.min(share, 1)) : 0;
  }

  /** Nothing is announced until it is safe. */
  private commit(): void {
    const now = this.owner.clock.now();
    const { ready } = this.entries;
    if (ready.length === 0 || (this.failure && now < this.failure.at + RETRY_INTERVAL)) return;
    try {
      this.owner.ledger.add(ready);
      this.failure = undefined;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (error.message !== this.failure?.cause) this.tell(`stays on the board for now: ${error.message}`);
      this.failure = { cause: error.message, at: now };
      return;
    }
    this.announce(ready.splice(0));
  }

  private announce(entries: readonly Entry[]): void {
    const { emit, utcAt } = this.owner;
    const { node } = this.channels;
    const start = utcAt(0);
    entries.forEach((entry, at) => {
      const { utc, earliest, latest, number, ports, value } = entry;
      const time = utc - start;
      for (const cause of ["overwritten", "torn"] as const)
        if (entry[cause] > 0) emit({ kind: "gap", time, from: node, to: HOST, count: entry[cause], cause });
      if (latest !== undefined && entries[at - 1]?.latest === undefined) this.tell(doubtOf(entries.slice(at)), time);
      const logged = { node, number, utc: isoOf(utc)!, earliest: isoOf(earliest), latest: isoOf(latest) };
      for (const port of ports) emit({ kind: "output", time, port, value, logged });
    });
  }

  private tell(text: string, time = toMilliseconds(Math.max(this.owner.now(), 0))): void {
    const { node } = this.channels;
    this.owner.emit({ kind: "log", time, node, message: `${node}'s log ${text}` });
  }
}

/** Of the entries from the first up to one whose time is known. */
function doubtOf(entries: readonly Entry[]): string {
  const known = entries.findIndex(({ latest }) => latest === undefined);
  const count = known < 0 ? entries.length : known;
  const { earliest, latest } = entries[0]!;
  const doubt =
    earliest === undefined
      ? "the latest that it can be"
      : `an estimate, which may be out by up to ${formatDuration(Math.ceil((latest! - earliest) / 1000) * 1000)}`;
  return `has ${messages(count)} from before the board was told the time, so each time is ${doubt}`;
}
