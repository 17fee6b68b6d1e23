import { relative } from "node:path";
import { UserError } from "../../../runtime/errors.ts";

export interface Place {
  readonly file: string;
  /** Counted from 1. */
  readonly line: number;
}

/** Code that cannot be built for a board. */
export class BuildError extends UserError {
  override name = "BuildError";

  constructor(
    problem: string,
    readonly place?: Place,
  ) {
    super(place ? `${relative(".", place.file)}:${place.line}: ${problem}` : problem);
  }
}
