import { FAULTS } from "../realtime/faults.ts";

/** A broken rule, on its way out of the handler that broke it. Its stack leads to the user's line. */
export class Violation extends Error {
  constructor(readonly code: number) {
    super(FAULTS[code]);
  }
}
