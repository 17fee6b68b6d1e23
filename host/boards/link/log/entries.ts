// Makes a ledger's entries of a log's cells, as they are read in order.
import type { Cell } from "./cells.ts";
import { estimateDates, type Dating, type Precedent } from "./dating.ts";
import type { Entry, Place } from "./ledger.ts";

type Found = Cell & Pick<Entry, "overwritten" | "torn">;

export class Entries {
  /** What the ledger has yet to take. */
  readonly ready: Entry[] = [];
  /** The cells since the last one that could not be had. */
  readonly missing = { overwritten: 0, torn: 0 };
  /** Cells that wait for a later one with a date, and what came before them. */
  private readonly undated: Found[] = [];
  private precedent: Precedent | undefined;

  /** Says which entry of the same log comes before the next cell, if any does. */
  follow(place: Place | undefined): void {
    const known = place?.latest === undefined ? place?.utc : place.earliest;
    this.precedent = known === undefined ? undefined : { number: place!.number, earliest: known };
  }

  addUndated(cell: Cell): void {
    this.undated.push(this.found(cell));
  }

  /** @param undatedEnd As for `closeUndated`. */
  addDated(cell: Cell, utc: number, undatedEnd = utc): void {
    this.closeUndated(undatedEnd);
    this.enter(this.found(cell), { utc });
  }

  /** @param end A UTC by which they had all been written. */
  closeUndated(end: number): void {
    const cells = this.undated.splice(0);
    estimateDates(cells, this.precedent, end).forEach((dating, at) => this.enter(cells[at]!, dating));
  }

  private found(cell: Cell): Found {
    const found = { ...cell, ...this.missing };
    Object.assign(this.missing, { overwritten: 0, torn: 0 });
    return found;
  }

  private enter({ number, check, channel, value, overwritten, torn }: Found, dating: Dating): void {
    const entry = { number, check, ports: channel.log!, value, overwritten, torn, ...dating };
    this.ready.push(entry);
    this.follow(entry);
  }
}
