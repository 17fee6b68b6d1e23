import type { Writable } from "node:stream";
import type { Model } from "../../runtime/model/coupled.ts";
import { printable } from "../running/lines.ts";
import { findModel } from "./find-model.ts";
import { ProgressBar } from "./progress.ts";
import { RecordingReader } from "./reader.ts";
import { Replay, type Finding } from "./replay.ts";

export interface Outputs {
  readonly stdout: Writable & { isTTY?: boolean };
  readonly stderr: Writable & { isTTY?: boolean };
}

export const EXIT_CODES = { matches: 0, differs: 1, inexact: 2 } as const;
export type Verdict = keyof typeof EXIT_CODES;

const CONCLUSIONS: Record<Verdict, string> = {
  matches: "The replay matches exactly.",
  differs: "The replay differs from the recording.",
  inexact: "What could be replayed matches, but this is not an exact replay of the whole run.",
};

/** Reads on to the first difference, or to the end. */
export function checkRecording(
  reader: RecordingReader,
  model: Model,
  onFinding: (finding: Finding) => void,
  onProgress: (share: number) => void = () => undefined,
): Verdict {
  const found = new Set<Finding["kind"]>();
  const report = (finding: Finding): void => {
    if (!found.has("difference")) onFinding(finding);
    found.add(finding.kind);
  };
  const replay = new Replay(model, reader.header, report);
  for (let items = reader.read(); items.length > 0; items = reader.read()) {
    for (const item of items) {
      replay.take(item);
      if (found.size > 0 && found.has("difference")) return "differs";
    }
    onProgress(reader.progress);
  }
  replay.finish();
  if (reader.warning) report({ kind: reader.ending === "damaged" ? "inexact" : "note", message: reader.warning });
  return found.has("difference") ? "differs" : found.has("inexact") ? "inexact" : "matches";
}

export async function replayFile(file: string, modelFile: string | undefined, outputs: Outputs): Promise<Verdict> {
  const bar = new ProgressBar(outputs.stderr);
  const say = (text: string): void => {
    bar.clear();
    outputs.stdout.write(`${text.split("\n").map(printable).join("\n")}\n`);
  };
  const reader = new RecordingReader(file);
  try {
    const model = await findModel(reader, modelFile, say);
    const verdict = checkRecording(
      reader,
      model,
      ({ message }) => say(message),
      (share) => bar.show(share),
    );
    say(CONCLUSIONS[verdict]);
    return verdict;
  } finally {
    bar.clear();
    reader.close();
  }
}
