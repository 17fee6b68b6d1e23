import { createWriteStream } from "node:fs";
import { extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { UserError } from "../../../runtime/errors.ts";
import { payloadSize } from "../../../runtime/link/layout.ts";
import { EventLines } from "../../running/lines.ts";
import { createFile, fileError } from "../files.ts";
import type { Note } from "../format.ts";
import { ProgressBar } from "../progress.ts";
import { RecordingReader } from "../reader.ts";
import type { Outputs } from "../replay-file.ts";
import { chromeTrace } from "./chrome.ts";
import { csv } from "./csv.ts";
import { nodeOf, scalarOf, signalsOf, type Format, type Signal } from "./signals.ts";
import { vcd } from "./vcd.ts";

export interface ExportOptions {
  readonly format?: "csv" | "vcd" | "chrome";
  readonly out?: string;
}

const FORMATS = { csv, vcd, chrome: chromeTrace };
const BY_EXTENSION: Readonly<Record<string, keyof typeof FORMATS>> = {
  ".csv": "csv",
  ".vcd": "vcd",
  ".json": "chrome",
};
const PIECE = 65_536;
/** Bytes in one value of every channel together, which bounds the number of signals. */
const WIDEST = 1 << 22;

/** Returns false if the recording is damaged, so that only its beginning was exported. */
export async function exportFile(file: string, { format, out }: ExportOptions, outputs: Outputs): Promise<boolean> {
  const chosen = format ?? (out === undefined ? "csv" : BY_EXTENSION[extname(out).toLowerCase()]);
  if (!chosen) throw new UserError(`${out!} does not end in .csv, .vcd or .json; say which with --format`);
  const reader = new RecordingReader(file);
  const bar = new ProgressBar(outputs.stderr);
  const showsBar = out !== undefined || !outputs.stdout.isTTY;
  const warnings: string[] = [];
  try {
    const pieces = convert(reader, FORMATS[chosen], warnings, () => showsBar && bar.show(reader.progress));
    if (out === undefined) await pipeline(pieces, outputs.stdout, { end: false });
    else await pipeline(pieces, createWriteStream(out, { fd: createFile(out) }));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // A reader such as `head` may leave early.
    if (code === "EPIPE") return true;
    throw code === undefined ? error : fileError("write", out ?? "the output", error);
  } finally {
    bar.clear();
    reader.close();
  }
  for (const warning of [...warnings, reader.warning]) if (warning) outputs.stderr.write(`${warning}\n`);
  return reader.ending !== "damaged";
}

function* convert(
  reader: RecordingReader,
  create: (signals: readonly Signal[]) => Format,
  warnings: string[],
  onProgress: () => unknown,
): Generator<string> {
  const { channels } = reader.header;
  const width = channels.reduce(
    (sum, it) => sum + (it.type ? payloadSize(it.type) : 1) * (1 + (it.outputs?.length ?? 0)),
    0,
  );
  if (width > WIDEST) throw new UserError(`${reader.file} has too many signals to export`);
  const signals: Signal[] = [];
  const byChannel = channels.map((channel) => signalsOf(channel).map((signal) => signals.push(signal) - 1));
  const format = create(signals);
  const lines = new EventLines(false);
  let text = format.opening;
  let latest = 0;
  let late = 0;
  for (let items = reader.read(); items.length > 0; items = reader.read()) {
    for (const item of items) {
      if (item.note) {
        const remark = remarkOn(item.note, lines);
        if (remark) text += format.remark(item.time, ...remark);
        continue;
      }
      if (item.time < latest) late++;
      else latest = item.time;
      for (const signal of byChannel[item.channel]!) {
        text += format.value(signal, item.time, scalarOf(signals[signal]!, item.value));
      }
      if (text.length < PIECE) continue;
      yield text;
      text = "";
    }
    onProgress();
    yield text;
    text = "";
  }
  yield text + format.closing;
  if (late > 0) warnings.push(`${late} values reached the host too late to be put in order; VCD shows them on arrival`);
}

function remarkOn(note: Note, lines: EventLines): [node: string, kind: string, text: string] | undefined {
  if (note.kind === "lost") return [note.node, "lost", "some of this node's data is missing here"];
  if (note.kind !== "event") return undefined;
  const text = lines.describe(note.event);
  return text === undefined ? undefined : [nodeOf(note.event), note.event.kind, text];
}
