// The contents of the files that the flasher writes. board/firmware/slots.ts gives the layout.
import { crc32 } from "node:zlib";
import {
  BOOT_CODE,
  HEADER_SIZE,
  SEAL_SIZE,
  type NetworkSettings,
  type SlotHeader,
} from "../../board/firmware/slots.ts";
import { boardScript } from "./board-scripts.ts";

export { BOOT_CODE };

/** What is flashed. */
export interface StoredProgram {
  readonly code: string;
  /** Thumb code, whose address the script finds in `chipdevs.machine`. */
  readonly machine?: Uint8Array | undefined;
  /** Kept beside the code, for the firmware to show to a host. */
  readonly manifest?: string | undefined;
}

export function programBytes({ code, machine }: StoredProgram): number {
  return code.length + (machine?.length ?? 0);
}

/** A file that does nothing until its seal has been written, after the rest has been checked. */
export interface Image {
  readonly body: string;
  readonly seal: string;
}

/** For the loader, its installer, the network settings and each file's own header. */
export const SPARE_BYTES = 2048;

/** Some flash can be written only once in each word of this size, so a seal starts on a new one. */
const WORD = 8;
const OFFSET_DIGITS = 7;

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
  return text.padEnd(Math.ceil(text.length / WORD) * WORD);
}

/**
 * Espruino stops reading at a NUL, and the machine code follows that. Its address is taken at each start, as Storage
 * may have moved the file, and on a line of its own, so that the script keeps its columns.
 */
function withMachineCode(text: string, machine: Uint8Array): string {
  const script = (offset: number): string =>
    padded(`chipdevs.machine=E.getAddressOf(chipdevs.code,1)+${String(offset).padEnd(OFFSET_DIGITS)};\n${text}\0`);
  return script(script(0).length) + Buffer.from(machine).toString("latin1");
}

export function slotImage(header: SlotHeader, { code, machine, manifest = "" }: StoredProgram): Image {
  // As a function's text, the manifest stays in flash.
  const text = utf8(`${code}\n;chipdevs.manifest=function(){return${literal(utf8(manifest))}}`);
  const body = padded(JSON.stringify(header).padEnd(HEADER_SIZE) + (machine ? withMachineCode(text, machine) : text));
  return { body, seal: String(checksum(body)).padStart(SEAL_SIZE) };
}

/** It needs no seal, because nothing reads it until its slot has one. */
export function networkImage(settings: NetworkSettings): Image {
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
