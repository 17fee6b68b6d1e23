// The link's constants. docs/protocol.md describes the frames.

export const PROTOCOL = 3;

/** A link on which nothing has been heard for this many seconds is down. */
export const SILENCE = 3;
/** The same for a board on a battery, unless an output depends on its link. */
export const BATTERY_SILENCE = 30;

// From the host. A frame that starts with a number carries a message, in either direction.
export const HELLO = "H";
export const ACKNOWLEDGE = "A";
export const REWIND = "N";
export const POLL = "P";
export const READ = "R";
export const RESTART = "B";

// From the board, which speaks only when spoken to.
export const GREETING = "G";
export const STATUS = "S";
export const TEXT = "T";

// What the host can read.
export const MANIFEST = "M";
export const HEALTH = "H";
export const FAULT = "F";
export const TRACE = "T";
export const LATEST = "L";
export const LOG = "G";

// After a board's payload, these say that the next message belongs with it.
export const SAME_PAYLOAD = "-";
export const SAME_STEP = "+";

/** Every board can write this many bytes without blocking, and every status and greeting fits in them. */
export const SMALLEST_WINDOW = 128;

/** The most that a frame adds to a payload or to a piece of text. */
export const FRAME_OVERHEAD = 60;

/** Milliseconds from a change of a persistent setting until it is stored. Changes in between share one write. */
export const SETTING_DELAY = 1000;
