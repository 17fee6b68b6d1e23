/** The records of a payload that is too long for one frame. Each says where in the payload it starts. */
export function inPieces(channel: number, payload: string, length: number): string[] {
  const records = [];
  for (let from = 0; from < payload.length; from += length) {
    records.push(`,${channel},${payload.substring(from, from + length)},${from}`);
  }
  return records;
}
