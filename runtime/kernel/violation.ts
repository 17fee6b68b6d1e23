import { FAULTS } from "../realtime/faults.ts";

/** Leaves the handler that broke a rule. The error's stack leads to the user's line. */
export function violate(fault: number): never {
  throw new Error(FAULTS[fault]);
}
