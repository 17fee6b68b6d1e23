// The contents of the files that the flasher writes. board/firmware/slots.ts gives the layout.
import { randomBytes } from "node:crypto";
import { crc32 } from "node:zlib";
import {
  BOOT_CODE,
  FAULT_ROOM,
  HEADER_SIZE,
  SEAL_SIZE,
  type SlotHeader,
  type StoredKey,
  type WifiSettings,
} from "../../board/firmware/slots.ts";
import { align } from "../../runtime/protocol/layout.ts";
import { boardScript } from "./board-scripts.ts";
import { tokenise } from "./language/output/tokens.ts";

export { BOOT_CODE };

/** What is flashed. */
export interface StoredProgram {
  readonly code: string;
  /** Thumb code, whose address the script finds in `chipdevs.machine`. */
  readonly machine?: Uint8Array | undefined;
  /** Kept beside the code, for the firmware to show to a host. */
  readonly manifest?: string | undefined;
  readonly reserved?: SlotHeader["reserved"];
}

export function programBytes({ code, machine }: StoredProgram): number {
  return tokenise(code).text.length + (machine?.length ?? 0);
}

/** A file that does nothing until its seal has been written, after the rest has been checked. */
export interface Image {
  readonly body: string;
  readonly seal: string;
}

/** What must stay free beside a new slot: its own header, its seal, and the records that a program writes as it boots. */
export const RUNNING_ROOM = 320 + FAULT_ROOM;
/** The same, with room for a radio's settings and the script of a trial. */
export const UPDATING_ROOM = RUNNING_ROOM + 704;
/** The same, with room to install the loader too. */
export const INSTALLING_ROOM = 2048;

/** Some flash can be written only once in each word of this size, so a seal starts on a new one. */
const WORD = 8;
const OFFSET_DIGITS = 6;
const SALT_BYTES = 9;

/** The same as the board's `E.CRC32`. */
export function checksum(text: string): number {
  return crc32(Buffer.from(text, "latin1"));
}

/** A string literal that means the same to every build of Espruino: one character is one byte. */
export function literal(text: string): string {
  const escape = (character: string): string => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;
  return `"${text.replace(/["\\]/g, "\\$&").replace(/[^ -~]/g, escape)}"`;
}

/** The bytes of some text, as a board holds it. */
export function utf8(text: string): string {
  return Buffer.from(text).toString("latin1");
}

function padded(text: string): string {
  return text.padEnd(align(text.length, WORD));
}

/** The text before the longest run of base64 in a manifest, the bytes that the run stands for, and the text after it. */
function splitManifest(manifest: string): [before: string, bytes: string, after: string] {
  const runs = manifest.match(/(?:[A-Za-z\d+/]{4})+/g) ?? [];
  const run = runs.reduce((longest, each) => (each.length > longest.length ? each : longest), "");
  const at = manifest.indexOf(run);
  return [manifest.slice(0, at), atob(run), manifest.slice(at + run.length)];
}

/**
 * Espruino stops reading at a NUL, and the manifest's bytes and the machine code follow that. The code's address is
 * taken at each start, as Storage may have moved the file, and on a line of its own, so that the script keeps its columns.
 */
function programText({ code, machine, manifest = "" }: StoredProgram): string {
  const [before, bytes, after] = splitManifest(utf8(manifest));
  const stored = tokenise(utf8(code)).text;
  const offset = (at: number): string => String(at).padEnd(OFFSET_DIGITS);
  const script = (manifestAt: number, machineAt: number): string => {
    const address = machine ? `chipdevs.machine=E.getAddressOf(chipdevs.code,1)+${offset(machineAt)};\n` : "";
    const run = `btoa(chipdevs.code.substr(${offset(manifestAt)},${bytes.length}))`;
    return `${address}${stored}\n;chipdevs.manifest=()=>${literal(before)}+${run}+${literal(after)};\0`;
  };
  const manifestAt = script(0, 0).length;
  const machineAt = align(manifestAt + bytes.length, WORD);
  return (script(manifestAt, machineAt) + bytes).padEnd(machineAt) + Buffer.from(machine ?? []).toString("latin1");
}

export function slotImage(header: SlotHeader, program: StoredProgram): Image {
  const whole = { ...header, ...(program.reserved && { reserved: program.reserved }) };
  const body = padded(JSON.stringify(whole).padEnd(HEADER_SIZE) + programText(program));
  return { body, seal: String(checksum(body)).padStart(SEAL_SIZE) };
}

/** It needs no seal, because nothing reads it until its slot has one. */
export function networkImage(key: string, wifi?: WifiSettings): Image {
  const settings: StoredKey = { ...wifi, key, salt: randomBytes(SALT_BYTES).toString("base64url") };
  return { body: utf8(JSON.stringify(settings)), seal: "" };
}

/** @param atBoot As in the board's profile. The program runs even if it fails. */
export async function loaderScript(atBoot?: string): Promise<string> {
  const first = atBoot ? `try{${atBoot}}catch(e){}` : "";
  // The loader's names must not meet the program's, and Espruino evaluates in the caller's scope.
  return `(function(){${first}${await boardScript("board/firmware/loader.ts")}})();global.chipdevs&&eval(chipdevs.code)`;
}

export const INSTALLER_START = "(function(chipdevs){";

/**
 * Storage cannot rename, so the boot code is replaced by way of a journal: a script that Espruino runs earlier in
 * every boot. Unsealed it is a syntax error, and sealed it does the whole job, however often it is interrupted.
 */
export function installerImage(file: string, loader: string): Image {
  const erasures = [".bootrst", ".varimg", file].map((name) => `chipdevs.erase(${literal(name)})`);
  const body = `${INSTALLER_START}chipdevs.write(${literal(BOOT_CODE)},${literal(loader)});${erasures.join(";")}}`;
  return { body: padded(body), seal: ')(require("Storage"))' };
}
