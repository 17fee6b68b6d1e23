// What the host knows of a board since it last started: its clock, its health, and how far its messages have come.
import { LATEST } from "../../../runtime/protocol/link.ts";
import type { Ticks } from "../../../runtime/time.ts";
import { BootHealth } from "./board-health.ts";
import { BoardTime } from "./board-time.ts";
import type { Greeting } from "./handshake.ts";
import type { Inbox } from "./inbox.ts";
import type { BoardLog } from "./log/board-log.ts";
import type { Session, Status } from "./session.ts";

const LONGEST_LATEST = 1 << 20;

export class Boot {
  readonly name: string;
  /** Whether another host has commanded it. */
  readonly isInherited: boolean;
  readonly time = new BoardTime();
  readonly health = new BootHealth();
  /** Whether its link has been up yet. */
  hasBeenUp = false;
  /** The board's count of changes to its kept messages, when the host last had them all. */
  private changes = 0;

  /** @param isReboot Whether this host has known an earlier one. */
  constructor(
    greeting: Greeting,
    readonly isReboot: boolean,
    readonly inbox: Inbox,
    readonly log: BoardLog | undefined,
  ) {
    this.name = greeting.boot;
    this.isInherited = greeting.expected > 0;
  }

  /** The last message of each channel that keeps one, if there has been any. */
  async readLatest(session: Session, status: Status): Promise<string> {
    return status.changes > 0 ? session.read(LATEST, LONGEST_LATEST) : "";
  }

  /** Lets messages move over a session. The latest go first, so that no output acts on one that they replace. */
  resume(session: Session, status: Status, latest: string): void {
    this.changes = status.changes;
    this.inbox.takeLatest(latest);
    session.inbox = this.inbox;
    session.rewind();
  }

  /** Whether every message that the board had sent before a status has come. */
  hasAll(status: Status): boolean {
    return status.next <= this.inbox.expected;
  }

  /** Asks again for what a status shows to be missing, and reads the latest messages if they are held up. */
  async keepUp(session: Session, status: Status): Promise<void> {
    if (!this.hasAll(status)) session.rewind();
    if (this.hasAll(status) && !status.congested) this.inbox.reach(status.time + 1);
    else if (status.changes !== this.changes) this.inbox.takeLatest(await this.readLatest(session, status));
    this.changes = status.changes;
  }

  /** The board has rebooted, which the host found at this time of its own. */
  end(now: Ticks): void {
    if (this.time.epoch === undefined) return;
    this.inbox.stop(now - this.time.epoch);
    this.inbox.reach(Infinity);
  }
}
