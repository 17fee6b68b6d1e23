// Each network board's key, kept beside its model where only the user can read it and git does not see it.
import { randomBytes } from "node:crypto";
import { chmod, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { messageOf, UserError } from "../../runtime/errors.ts";
import type { Keys } from "./link/handshake.ts";

const FORMAT = 1;
const KEY_BYTES = 32;
const KEY = new RegExp(`^[0-9a-f]{${2 * KEY_BYTES}}$`);

function keyFolder(modelFile: string): string {
  return join(dirname(resolve(modelFile)), ".chipdevs", "keys");
}

export function keyFile(modelFile: string, node: string): string {
  // Whatever the board's name, this is a plain file name on every system.
  const name = node.replace(/[^a-z0-9-]/g, (character) => `_${character.charCodeAt(0).toString(16)}_`);
  return join(keyFolder(modelFile), `board-${name}.json`);
}

export function keysBeside(modelFile: string): Keys {
  return { nodes: () => keyedNodes(modelFile), keyOf: (node) => readKey(modelFile, node) };
}

/** The boards that have a key here. */
export async function keyedNodes(modelFile: string): Promise<string[]> {
  const files = await readdir(keyFolder(modelFile)).catch(() => []);
  return files
    .flatMap((file) => /^board-(.*)\.json$/.exec(file)?.[1] ?? [])
    .map((name) => name.replace(/_([0-9a-f]+)_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16))));
}

/** The key that `flash` made for this board, if it has made one. */
export async function readKey(modelFile: string, node: string): Promise<string | undefined> {
  const file = keyFile(modelFile, node);
  const text = await readFile(file, "utf8").catch((cause: unknown) => {
    if ((cause as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw new UserError(`cannot read the key of "${node}": ${messageOf(cause)}`, { cause });
  });
  if (text === undefined) return undefined;
  try {
    const { format, key } = JSON.parse(text.trim()) as { format: unknown; key: string };
    if (format === FORMAT && KEY.test(key)) return key;
  } catch {
    // The parser's own message would quote the key.
  }
  throw new UserError(`${file} is not a key that this version can read; delete it and flash the board by cable`);
}

/** The board's key, made and stored first if there is none. */
export async function ensureKey(modelFile: string, node: string): Promise<string> {
  const existing = await readKey(modelFile, node);
  if (existing) return existing;
  const file = keyFile(modelFile, node);
  const key = randomBytes(KEY_BYTES).toString("hex");
  try {
    await mkdir(dirname(file), { recursive: true });
    await chmod(dirname(file), 0o700);
    await writeFile(join(dirname(file), ".gitignore"), "*\n");
    await writeFile(file, `${JSON.stringify({ format: FORMAT, key })}\n`, { mode: 0o600, flag: "wx" });
  } catch (cause) {
    throw new UserError(`cannot store the key of "${node}": ${messageOf(cause)}`, { cause });
  }
  return key;
}
