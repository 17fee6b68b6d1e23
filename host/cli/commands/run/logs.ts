// The files in which `run` keeps what boards have logged.
import { dirname, join } from "node:path";
import type { Network } from "../../../../runtime/network/network.ts";
import { partition } from "../../../../runtime/network/partition.ts";
import { FileLedger } from "../../../boards/link/log/ledger.ts";
import { hasRealBoards, type RunSettings } from "../../../run/run.ts";

type Options = Pick<RunSettings, "port" | "listen" | "virtual"> & { readonly logs?: string };

/** What a run's own virtual boards log is kept only on request, so that it never mixes with real readings. */
export function openLedgers(network: Network, modelFile: string, options: Options): Map<string, FileLedger> {
  const ledgers = new Map<string, FileLedger>();
  const isKept = (node: string): boolean =>
    options.logs !== undefined || (hasRealBoards(options) && !options.virtual?.includes(node));
  for (const { node, logs } of partition(network).boards.values()) {
    if (logs.size === 0 || !isKept(node)) continue;
    ledgers.set(node, openLedger(modelFile, node, options.logs));
  }
  return ledgers;
}

export function openLedger(modelFile: string, node: string, folder = join(dirname(modelFile), "logs")): FileLedger {
  return new FileLedger(join(folder, `${encodeURIComponent(node)}.jsonl`));
}
