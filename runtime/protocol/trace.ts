// The constants of tracing, which docs/protocol.md describes.

// What a request asks for beside the next piece of the trace.
export const SELECT = "W";
export const MARK = "M";
export const RESET = "O";

/** A slot's level, unless it is 0. Under pressure, what is only watched gives way to what is recorded. */
export const WATCHED = 1;
export const RECORDED = 2;
/** Characters of trace that may wait on a board, for each level. */
export const ROOM = 600;
/** Levels in one request, which must fit in a control frame. */
export const SELECTION = 32;

// Entries that are not a slot's.
export const TIME_ENTRY = "@";
export const SKIP_ENTRY = "!";
export const MARK_ENTRY = "=";

// What a value begins with, unless it is a whole number or a word such as `true`.
export const DOUBLE = "#";
export const STRING = "'";

/** Items kept of a list or an object in a status, and in a message. Each level within keeps a quarter as many. */
export const STATUS_ITEMS = 32;
export const MESSAGE_ITEMS = 1e8;
