// Channels that keep only their latest message hold it outside the queue, where it neither pushes others out
// nor is pushed out.

/** The records of each channel's latest message, and of those that have yet to join the queue. */
const latest: (readonly string[])[] = [];
export const deferred: (readonly string[])[] = [];

export function defer(records: readonly string[], channel: number): void {
  const place = deferred.indexOf(latest[channel]!);
  deferred[place < 0 ? deferred.length : place] = latest[channel] = records;
}

/** A host that says hello may have none of them. */
export function repeatLatest(): void {
  latest.forEach(defer);
}
