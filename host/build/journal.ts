// What a build gives board/firmware/journal.ts, and what that asks of the flash.
import { crc32 } from "node:zlib";
import { RECORD_HEAD, VALUE_BYTES } from "../../board/firmware/journal-format.ts";
import { FIRST_RECORD } from "../../board/firmware/slots.ts";
import { UserError } from "../../runtime/errors.ts";
import { keyOf, paceOf, persistentIn, persistentPath, setsPersistently } from "../../runtime/network/persistence.ts";
import type { Share } from "../../runtime/network/share.ts";
import { formatDuration } from "../support/text/duration.ts";

export const JOURNAL = "its persistent values";

const A_DAY = 86_400_000;
/** What is allowed for changes of settings, which the model does not decide. */
const SETTINGS_PER_DAY = 100;
/** A record is made in RAM, several times over. */
const MOST_VALUES = 64;

/** How often it renews a page, and how to make that less often. A model with no persistent values has no journal. */
export function journalWear(
  { node, network }: Share,
  pageBytes: number,
): { renewalsPerDay: number; advice: string } | undefined {
  const values = persistentIn(network);
  if (values.length === 0) return undefined;
  if (values.length > MOST_VALUES) {
    throw new UserError(`"${node}" has ${values.length} persistent values, and a board keeps ${MOST_VALUES}`);
  }
  const pace = paceOf(values);
  const fastest = values.find(({ every }) => every === pace);
  const perDay = A_DAY / pace + (values.some(({ range }) => range) ? SETTINGS_PER_DAY : 0);
  const perPage = Math.floor((pageBytes - FIRST_RECORD) / (RECORD_HEAD + VALUE_BYTES * values.length));
  const advice = fastest
    ? `${persistentPath(fastest)} is stored every ${formatDuration(pace)}, so store it less often, or keep fewer values`
    : "keep fewer values";
  return { renewalsPerDay: perDay / perPage, advice };
}

/** For the module of settings. */
export function journalSettings({ network }: Share, pages: readonly number[] | undefined): Record<string, unknown> {
  const values = persistentIn(network);
  const pace = paceOf(values);
  const channels = network.inlets.flatMap((inlet, channel) => (setsPersistently(inlet) ? [channel] : []));
  return {
    JOURNAL_PAGES: pages,
    JOURNAL_KEYS: pages && values.map((value) => crc32(keyOf(value)) | 0),
    JOURNAL_PACE: pace < Infinity ? pace : undefined,
    SETTING_CHANNELS: channels.length > 0 ? channels : undefined,
  };
}
