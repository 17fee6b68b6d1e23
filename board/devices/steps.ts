import { createArbiter } from "../../runtime/activities/arbiter.ts";
import { createRetrier } from "../../runtime/activities/retry.ts";
import type { Later } from "../../runtime/activities/work.ts";

const later: Later = (action, milliseconds, run) => setTimeout(action, milliseconds, run!);

/** One arbiter serves all of a board's buses, because its processor can only work one of them at a time. */
export const inSteps = createArbiter(later);

export const withRetries = createRetrier(() => getTime(), later);

/** The step before one that counts on edges. A busy interpreter may still have some queued, and takes them meanwhile. */
export const drain = (): number => 0;
