import type { BoardProfile } from "../../../board/profiles/index.ts";
import { pathOf, type Output } from "../../../runtime/network/network.ts";
import type { Footprint } from "./footprint.ts";
import type { Load } from "./load.ts";
import type { Wire } from "./pins.ts";

export interface FitReport {
  readonly node: string;
  readonly profile: BoardProfile;
  readonly footprint: Footprint;
  readonly stackBytes: number;
  readonly whyScript?: string | undefined;
  /** Or why it is not known. */
  readonly load: Load | string;
  readonly baud: number | undefined;
  readonly wires: readonly Wire[];
  readonly outputs: readonly Output[];
}

/** An estimate above this may be over the limit on the board. */
const TIGHT = 0.7;

const WIRING_HEADINGS = ["Pin", "Component", "Device", "Terminal", "Use", "When lost"];

export function formatReport(report: FitReport): string {
  const { node, profile, footprint, stackBytes, load, baud } = report;
  const { bytes, storageBytes, ramBlocks } = footprint;
  const figures = [
    ["Program", `${count(bytes)} bytes${report.whyScript ? ` of script, because ${report.whyScript}` : ""}`],
    ["Storage", `${count(storageBytes)} of ${count(profile.storageBytes)} bytes, with the previous program kept`],
    ["RAM", `about ${count(ramBlocks)} of ${count(profile.ramBlocks)} blocks`],
    ["Stack", `about ${count(stackBytes)} of ${count(profile.stackBytes)} bytes`],
    ...loadRows(load, baud),
  ];
  const wiring = wiringRows(report);
  const tables = wiring.length ? [figures, [WIRING_HEADINGS, ...wiring]] : [figures];
  return [`"${node}" on the ${profile.title}`, ...tables.map(formatTable)].join("\n\n");
}

function wiringRows({ profile, wires, outputs }: FitReport): string[][] {
  const whenLost = new Map(outputs.map(({ device, whenLost }) => [pathOf(device), whenLost]));
  const unwired = [...whenLost].filter(([path]) => !wires.some(({ component }) => component === path));
  return [
    ...wires.map(({ pin, component, wiring, terminal, use, isSensor }) => {
      return [pin, component, wiring.device, terminal, use, (!isSensor && whenLost.get(component)) || ""];
    }),
    ...unwired.map(([path, choice]) => ["", path, "", "", "", choice]),
    ...Object.entries(profile.console.pins ?? {}).map(([terminal, pin]) => {
      return [pin, "(link)", "serial port", terminal, terminal === "tx" ? "output" : "input", ""];
    }),
  ];
}

function loadRows(load: Load | string, baud: number | undefined): string[][] {
  if (typeof load === "string") return [["Load", `not estimated, because the simulation stopped: ${load}`]];
  const { processor, link, bytesPerSecond } = load;
  const rate = `about ${count(bytesPerSecond)} bytes a second`;
  return [
    ["Processor", `about ${share(processor)}`],
    ["Link", link === undefined ? rate : `${rate}; at ${baud!} baud that is ${share(link)}`],
  ];
}

const count = (amount: number): string => Math.round(amount).toLocaleString("en-US");

function share(fraction: number): string {
  const verdict = fraction > 1 ? ", which cannot be met" : fraction > TIGHT ? ", which may not be met" : "";
  return `${count(Math.ceil(fraction * 100))}%${verdict}`;
}

function formatTable(rows: readonly (readonly string[])[]): string {
  const widths = rows[0]!.map((_, column) => Math.max(...rows.map((row) => row[column]!.length)));
  return rows
    .map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column]!)).join("  ")}`.trimEnd())
    .join("\n");
}
