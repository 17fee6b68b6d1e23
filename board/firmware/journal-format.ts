// The sizes that journal.ts writes, and that a build counts on.

/** A record's length and check. */
export const RECORD_HEAD = 8;
/** A double and its key. */
export const VALUE_BYTES = 12;
