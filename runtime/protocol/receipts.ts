// A board's write to Bluetooth blocks once its transmit buffer is full, and nothing tells it when that empties.
// So the host sends a receipt for what has arrived, and the board has no more on its way than the buffer holds.

export const RECEIPT = "\x06";
export const BYTES_PER_RECEIPT = 60;
export const MOST_IN_FLIGHT = 2 * BYTES_PER_RECEIPT;
