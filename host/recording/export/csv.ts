// RFC 4180, one row for each value.
import { toMilliseconds } from "../../../runtime/time.ts";
import type { Format, Signal } from "./signals.ts";

/** A spreadsheet runs a cell that begins so. Where its separator is a semicolon or a tab, a cell begins after those. */
const FORMULA = /(^|[;\t\r\n])(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])/g;

function cell(text: string): string {
  const inert = text.replace(FORMULA, "$1'");
  return /[",;\s]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

export function csv(signals: readonly Signal[]): Format {
  const cells = (...texts: string[]): string => `,${texts.map(cell).join()}`;
  const middles = signals.map(({ node, kind, name }) => `${cells(node, kind, name)},`);
  return {
    opening: "time_ms,node,kind,name,value\r\n",
    value(signal, time, value = "") {
      const text = typeof value === "string" || value === -Infinity ? cell(String(value)) : value;
      return `${toMilliseconds(time)}${middles[signal]!}${text}\r\n`;
    },
    remark: (time, node, kind, text) => `${toMilliseconds(time)}${cells(node, kind, "", text)}\r\n`,
    closing: "",
  };
}
