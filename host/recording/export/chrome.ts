// The Trace Event Format, which Perfetto opens. A node is a process, a number a counter, and anything else an instant.
import type { Format, Signal } from "./signals.ts";

export function chromeTrace(signals: readonly Signal[]): Format {
  const nodes = [...new Set(signals.map(({ node }) => node))];
  const ids = new Map(nodes.map((node, index) => [node, index + 1]));
  const start = (node: string, kind: string, name: string): string => {
    const id = ids.get(node) ?? 0;
    return `,\n${JSON.stringify({ name, cat: kind, pid: id, tid: id }).slice(0, -1)},"ts":`;
  };
  const instant = (value: string | undefined): string => `,"ph":"i","s":"t","args":${JSON.stringify({ value })}}`;
  const starts = signals.map(({ node, kind, name }) => start(node, kind, kind === "output" ? name : `${name} ${kind}`));
  const names = ["chipdevs", ...nodes].map((name, pid) => ({ name: "process_name", ph: "M", pid, args: { name } }));
  return {
    opening: `{"displayTimeUnit":"ms","traceEvents":[\n${names.map((event) => JSON.stringify(event)).join(",\n")}`,
    value(signal, time, value) {
      const counts = typeof value === "boolean" || Number.isFinite(value);
      const rest = counts ? `,"ph":"C","args":{"value":${Number(value)}}}` : instant(value?.toString());
      return `${starts[signal]!}${time}${rest}`;
    },
    remark: (time, node, kind, text) => `${start(node, kind, kind)}${time}${instant(text)}`,
    closing: "\n]}\n",
  };
}
