// Numbers as spreadsheets write them, in any country.

export type DecimalMark = "." | ",";

const SPACING = /(?<=\d)[\s'’](?=\d{3}(?!\d))/g;
const FORMS: Readonly<Record<DecimalMark, RegExp>> = {
  ".": /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i,
  ",": /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?|,\d+)(?:e[+-]?\d+)?$/i,
};

/** Gives NaN for anything but a finite number written with this mark. */
export function readNumber(cell: string, mark: DecimalMark): number {
  const text = cell.replace(SPACING, "").replace("−", "-");
  if (!FORMS[mark].test(text)) return NaN;
  const value = Number(mark === "." ? text.replaceAll(",", "") : text.replaceAll(".", "").replace(",", "."));
  return Number.isFinite(value) ? value : NaN;
}

/** The marks with which a cell is a number. */
export function marksFor(cell: string): DecimalMark[] {
  return ([".", ","] as const).filter((mark) => !Number.isNaN(readNumber(cell, mark)));
}

/** The mark of the first cell that can only be read in one way. */
export function evidentMark(cells: Iterable<string>): DecimalMark | undefined {
  for (const cell of cells) {
    const marks = /[.,]/.test(cell) ? marksFor(cell) : [];
    if (marks.length === 1) return marks[0];
  }
  return undefined;
}
