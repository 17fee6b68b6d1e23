// Types are found by going over each function again whenever something that it has read turns out to hold more.
import { join, NEVER, widen, type Cell, type Type } from "./types.ts";

export interface Reader {
  isStale: boolean;
}

/** Says who is reading, and gathers those who must read again. */
export class Inference<Who extends Reader = Reader> {
  reader: Who | undefined;
  readonly stale = new Set<Who>();
}

/** A fact that may yet be revised. */
export class Fact<Content> {
  private readonly readers = new Set<Reader>();

  constructor(
    private readonly inference: Inference,
    private content: Content,
  ) {}

  read(): Content {
    if (this.inference.reader) this.readers.add(this.inference.reader);
    return this.content;
  }

  peek(): Content {
    return this.content;
  }

  revise(content: Content): void {
    if (content === this.content) return;
    this.content = content;
    this.withdraw();
  }

  withdraw(): void {
    for (const reader of this.readers) {
      reader.isStale = true;
      this.inference.stale.add(reader);
    }
    this.readers.clear();
  }
}

/** A range may grow so often before it is taken for a counter's. */
const EXACT_REVISIONS = 3;

export class GrowingCell extends Fact<Type> implements Cell {
  private revisions = 0;

  constructor(inference: Inference, initial: Type = NEVER) {
    super(inference, initial);
  }

  admit(type: Type): Type {
    const before = this.peek();
    const after = this.revisions < EXACT_REVISIONS ? join(before, type) : widen(before, type);
    if (after !== before) this.revisions++;
    this.revise(after);
    return after;
  }
}
