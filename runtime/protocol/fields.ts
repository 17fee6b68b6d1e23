// The place of each field in each kind of frame, as docs/protocol.md names them. A build folds them into numbers.

/** The letter that a frame begins with, unless it carries messages. */
export const KIND = 0;

export const HelloField = { nonce: 1 } as const;

export const GreetingField = {
  protocol: 1,
  nonce: 2,
  window: 3,
  acknowledged: 4,
  expected: 5,
  id: 6,
  boot: 7,
} as const;

/** What every frame from the host begins with, but a hello and messages. Only a request has a token. */
export const ControlField = { grant: 1, expected: 2, token: 3 } as const;
export const PollField = { leads: 4, origin: 5, rate: 6 } as const;
export const ReadField = { name: 4, from: 5, to: 6 } as const;
export const RestartField = { hold: 4 } as const;
/** A read of the trace may go on with a command. Its argument is the first slot selected, or a mark's label. */
export const TraceField = { command: 7, argument: 8, levels: 9 } as const;
/** A read of the log asks for `length` bytes, from `skip` into a cell. With a length of 0 it may tell the time instead. */
export const LogField = { cell: 5, length: 6, skip: 7, origin: 7, toldAt: 8 } as const;
/** Lock-step carries each piece of a request in a read. The text takes up the rest of the frame. */
export const PieceField = { kind: 4, text: 5 } as const;

/** What a status and a text begin with. */
export const AnswerField = { token: 1, text: 2 } as const;
export const StatusField = {
  written: 2,
  next: 3,
  expected: 4,
  clock: 5,
  time: 6,
  counters: 7,
  changes: 8,
  waiting: 9,
  logged: 10,
} as const;

/** From the host, a channel and a payload follow for each further message of the same step. */
export const MessageField = {
  first: 0,
  ahead: 1,
  channel: 2,
  payload: 3,
  mark: 4,
  lossyChannel: 5,
  lost: 6,
} as const;

/** A message that waits on a board is its frame from the comma before the channel on. */
export const RecordField = { channel: 1, mark: 3 } as const;

/** A frame's fields by name. One that the frame lacks is undefined. */
export function named<Name extends string>(
  places: Readonly<Record<Name, number>>,
  fields: readonly string[],
): Partial<Record<Name, string>> {
  const values: Partial<Record<Name, string>> = {};
  for (const name in places) values[name] = fields[places[name]];
  return values;
}
