// Takes a log off a stopped board, when the next program would not keep all of it.
import { crc32 } from "node:zlib";
import { FIRST_RECORD, PAGE_HEADING } from "../../../board/firmware/slots.ts";
import type { FlashLayout } from "../../../board/profiles/index.ts";
import { LOG_OWNER, logSignature } from "../../build/log-pages.ts";
import type { Manifest } from "../../contracts/manifest.ts";
import { CellReader } from "../link/log/cells.ts";
import { Entries } from "../link/log/entries.ts";
import type { Entry, Place } from "../link/log/ledger.ts";
import type { InstallOptions, Installed } from "./options.ts";
import { readText, type Remote } from "./remote.ts";
import { manifestIn } from "./running.ts";
import * as storage from "./storage.ts";

interface Page {
  readonly address: number;
  readonly serial: number;
}

const ERASED = 0xff;

/** Its pages are then erased, as a host would take what was left of them for a new log. */
export async function retireLog(
  remote: Remote,
  flash: FlashLayout,
  old: Manifest | undefined,
  next: Installed,
  { logs }: Pick<InstallOptions, "logs">,
): Promise<void> {
  const signature = old && logSignature(old.sends);
  if (!old || signature === undefined) return;
  const pages = await findPages(remote, flash, signature);
  const isSame = logSignature(manifestIn(next.manifest)?.sends ?? []) === signature;
  const kept = isSame ? next.claims?.find(({ owner }) => owner === LOG_OWNER)?.addresses : [];
  if (pages.every(({ address }) => kept?.includes(address))) return;
  if (logs) {
    const ledger = logs.ledgerOf(old.node);
    const entries = await new StoppedLog(remote, flash, pages, new CellReader(old.sends)).entriesAfter(ledger.last);
    if (entries.length > 0) ledger.add(entries);
    logs.onRetired(ledger, entries.length);
  }
  for (const { address } of pages) await storage.erasePage(remote, address, flash);
}

/** The oldest first. board/firmware/pages.ts writes their headings. */
async function findPages(remote: Remote, flash: FlashLayout, signature: string): Promise<Page[]> {
  const pages: Page[] = [];
  for (const address of [...flash.spare, ...(await storage.reservedPages(remote, flash))]) {
    const heading = await readFlash(remote, address + PAGE_HEADING, FIRST_RECORD - PAGE_HEADING);
    const serial = heading.readUInt32LE(0);
    if (heading.readUInt32LE(4) === crc32(`${signature}${serial}`)) pages.push({ address, serial });
  }
  return pages.sort((one, other) => one.serial - other.serial);
}

async function readFlash(remote: Remote, address: number, length: number): Promise<Buffer> {
  await storage.postponeResume(remote);
  const piece = (from: number, count: number): string =>
    `E.toString(require("Flash").read(${count},${address + from}))`;
  return Buffer.from(await readText(remote, length, piece), "latin1");
}

class StoppedLog {
  /** So many bytes take a few seconds on the slowest link, in which the board stays stopped. */
  private static readonly BATCH_BYTES = 1024;
  private readonly pageCells: number;

  constructor(
    private readonly remote: Remote,
    { pageBytes }: FlashLayout,
    private readonly pages: readonly Page[],
    private readonly reader: CellReader,
  ) {
    this.pageCells = Math.floor((pageBytes - FIRST_RECORD) / reader.size);
  }

  async entriesAfter(last: Place | undefined): Promise<Entry[]> {
    const entries = new Entries();
    const end = this.pages.at(-1)!.serial * this.pageCells;
    const isKnown = last !== undefined && last.number < end && (await this.mayHave(last));
    if (isKnown) entries.follow(last);
    for (let number = isKnown ? last.number + 1 : 0; number < end;) {
      const left = this.pageCells - (number % this.pageCells);
      const cells = await this.read(number, Math.min(left, Math.ceil(StoppedLog.BATCH_BYTES / this.reader.size)));
      if (!cells) {
        entries.missing.overwritten += left;
        number += left;
      }
      for (const bytes of cells ?? []) {
        const cell = this.reader.read(number++, bytes, Date.now());
        if (cell?.counts === "dated") entries.addDated(cell, cell.stamp);
        else if (cell) entries.addUndated(cell);
        else if (bytes.some((byte) => byte !== ERASED)) entries.missing.torn++;
        else number = Math.max(number, end);
      }
    }
    entries.closeUndated(Date.now());
    return entries.ready;
  }

  /** Whether this is the log that an entry came from, as far as can be told. */
  private async mayHave({ number, check }: Place): Promise<boolean> {
    const cells = await this.read(number, 1);
    return !cells || crc32(cells[0]!) === check;
  }

  /** Cells of one page, unless that has been overwritten. */
  private async read(first: number, count: number): Promise<Buffer[] | undefined> {
    const { size } = this.reader;
    const page = this.pages.find(({ serial }) => serial === Math.floor(first / this.pageCells) + 1);
    if (!page) return undefined;
    const bytes = await readFlash(
      this.remote,
      page.address + FIRST_RECORD + (first % this.pageCells) * size,
      count * size,
    );
    return Array.from({ length: count }, (_, at) => bytes.subarray(at * size, (at + 1) * size));
  }
}
