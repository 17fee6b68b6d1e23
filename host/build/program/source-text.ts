// Generated code is built as text. Marks in it say where each piece came from, and become its source map.
import { addSegment, GenMapping, toEncodedMap } from "@jridgewell/gen-mapping";
import type { EncodedSourceMap } from "@jridgewell/trace-mapping";

export interface Origin {
  readonly file: string;
  /** From 1. */
  readonly line: number;
  /** From 0. */
  readonly column: number;
}

const DELIMITER = "\u0001";

/** Marks the text that follows as the compiler's own. */
export const GENERATED = DELIMITER + DELIMITER;

export class Origins {
  private readonly origins: Origin[] = [];
  private readonly marks = new Map<string, string>();

  /** Marks the text that follows as coming from `origin`. */
  mark(origin: Origin | undefined): string {
    if (!origin) return GENERATED;
    const key = `${origin.line}:${origin.column}:${origin.file}`;
    let mark = this.marks.get(key);
    if (mark === undefined) this.marks.set(key, (mark = `${DELIMITER}${this.origins.push(origin) - 1}${DELIMITER}`));
    return mark;
  }

  toModule(marked: string): { code: string; map: EncodedSourceMap } {
    const map = new GenMapping();
    const lines = marked.split("\n").map((text, line) => {
      let plain = "";
      let origin: Origin | undefined;
      // Of several marks in one place, the last counts.
      for (const [index, part] of text.split(DELIMITER).entries()) {
        if (index % 2) origin = part ? this.origins[Number(part)] : undefined;
        else if (part) {
          if (origin) addSegment(map, line, plain.length, origin.file, origin.line - 1, origin.column);
          else addSegment(map, line, plain.length);
          plain += part;
        }
      }
      return plain;
    });
    return { code: lines.join("\n"), map: toEncodedMap(map) as EncodedSourceMap };
  }
}

/** Keeps a control character in a user's literal from being taken for a mark. */
export function copied(source: string): string {
  return source.replaceAll(DELIMITER, "\\x01");
}

/** A primitive as an expression that needs no brackets. */
export function literal(value: string | number | boolean | null | undefined): string {
  if (typeof value === "string") return JSON.stringify(value);
  return Object.is(value, -0) ? "(-0)" : typeof value === "number" && value < 0 ? `(${value})` : String(value);
}

/** How a property is named in an object literal. */
export function propertyKey(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : literal(name);
}

export function property(object: string, name: string): string {
  const key = propertyKey(name);
  return key === name ? `${object}.${name}` : `${object}[${key}]`;
}

/**
 * If `expression` ends the last statement of the text, which only closing braces follow, gives the text on
 * either side of that statement's end, without the expression.
 */
export function splitAtLast(marked: string, expression: string): [before: string, after: string] | undefined {
  const ending = `${expression});`;
  const index = marked.lastIndexOf(ending);
  const after = marked.slice(index + ending.length);
  return index >= 0 && /^[\s}]*$/.test(unmarked(after)) ? [`${marked.slice(0, index)}0);\n`, after] : undefined;
}

function unmarked(marked: string): string {
  return marked
    .split(DELIMITER)
    .filter((_, index) => index % 2 === 0)
    .join("");
}

/** Roughly what the text will weigh once minified: its words and signs. */
export function weigh(marked: string): number {
  return unmarked(marked).match(/[\w$]+|[^\s()]/g)?.length ?? 0;
}
