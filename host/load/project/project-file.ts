// Reads chipdevs.json. It is JSON that may have comments and trailing commas, as tsconfig.json may.
import { readFileSync } from "node:fs";
import { parseTree, printParseErrorCode, type Node, type ParseError } from "jsonc-parser";
import { profileNamed } from "../../../board/profiles/index.ts";
import { messageOf, UserError } from "../../../runtime/errors.ts";
import { parseBaud, parseHeap, parseTcp } from "../../support/text/addresses.ts";

/** Each means what the option of `chipdevs flash` or `chipdevs build` does. */
export interface BoardSettings {
  readonly board?: string | undefined;
  readonly port?: string | undefined;
  readonly baud?: string | undefined;
  readonly wifi?: string | undefined;
  readonly dial?: string | undefined;
  readonly script?: boolean | undefined;
  readonly battery?: boolean | undefined;
  /** It has no option. */
  readonly restart?: boolean | undefined;
  readonly heap?: number | undefined;
}

export interface ProjectFile {
  /** Relative to the file. */
  readonly model: string;
  readonly boards: ReadonlyMap<string, BoardSettings>;
}

const LARGEST_FILE = 1 << 20;
const SETTINGS: { readonly [Name in keyof BoardSettings]-?: (node: Node) => BoardSettings[Name] } = {
  board: (node) => profileNamed(textOf(node)).name,
  port: textOf,
  baud: (node) => String(parseBaud(node.type === "number" ? String(node.value) : textOf(node))),
  wifi: textOf,
  dial(node) {
    parseTcp(textOf(node));
    return textOf(node);
  },
  heap: (node) => parseHeap(node.type === "number" ? String(node.value) : textOf(node)),
  script: flagOf,
  battery: flagOf,
  restart: flagOf,
};

/** Files of earlier releases may have these, which no longer mean anything. */
const RETIRED_SETTINGS = ["jit"];

class Mistake extends Error {
  constructor(
    readonly place: { readonly offset: number },
    message: string,
  ) {
    super(message);
  }
}

export function readProjectFile(file: string): ProjectFile {
  let text = "";
  try {
    const bytes = readFileSync(file);
    if (bytes.length > LARGEST_FILE) throw new Error("it is larger than 1 MB");
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return interpret(parse(text));
  } catch (cause) {
    if (!(cause instanceof Mistake)) {
      const problem = { TypeError: "save it as UTF-8", RangeError: "it is nested too deeply" }[(cause as Error).name];
      throw new UserError(`cannot read ${file}: ${problem ?? messageOf(cause)}`, { cause });
    }
    const lines = text.slice(0, cause.place.offset).split(/\r\n|\r|\n/);
    throw new UserError(`${file}:${lines.length}:${lines.at(-1)!.length + 1}: ${cause.message}`);
  }
}

function parse(text: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return root!;
  const problem = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
  const advice = problem.includes("Escape") ? "write a path with /" : 'it looks like { "model": "model.ts" }';
  throw new Mistake(first, `this is not JSON (${problem.toLowerCase()}); ${advice}`);
}

function interpret(root: Node): ProjectFile {
  const members = membersOf(root, ["model", "boards"]);
  const [model, boards] = [members.get("model"), members.get("boards")];
  if (!model) throw new Mistake(root, 'name the model\'s file, as in "model": "model.ts"');
  const settings = new Map([...(boards ? membersOf(boards) : [])].map(([name, node]) => [name, settingsIn(node)]));
  const owners = new Map<string | undefined, string>();
  for (const [name, { port }] of settings) {
    if (port && owners.has(port))
      throw new Mistake(boards!, `"${owners.get(port)!}" and "${name}" are both on ${port}`);
    owners.set(port, name);
  }
  return { model: textOf(model).replaceAll("\\", "/"), boards: settings };
}

function settingsIn(board: Node): BoardSettings {
  const settings: Record<string, unknown> = {};
  for (const [name, node] of membersOf(board, Object.keys(SETTINGS), RETIRED_SETTINGS)) {
    try {
      settings[name] = SETTINGS[name as keyof BoardSettings](node);
    } catch (error) {
      throw new Mistake(node, `${name}: ${messageOf(error)}`);
    }
  }
  if ("wifi" in settings !== "dial" in settings) throw new Mistake(board, 'a Wi-Fi board needs both "wifi" and "dial"');
  return settings;
}

function membersOf(object: Node, known?: readonly string[], ignored: readonly string[] = []): Map<string, Node> {
  if (object.type !== "object") throw new Mistake(object, 'write this as { "name": value, … }');
  const members = new Map<string, Node>();
  for (const property of object.children!) {
    const [key, value] = property.children as [Node, Node];
    const name = key.value as string;
    if (ignored.includes(name)) continue;
    if (members.has(name)) throw new Mistake(key, `"${name}" is given twice`);
    if (known && !known.includes(name)) throw new Mistake(key, `"${name}" is not one of ${known.join(", ")}`);
    members.set(name, value);
  }
  return members;
}

function flagOf(node: Node): boolean {
  if (node.type !== "boolean") throw new Mistake(node, "write true or false, without quotes");
  return node.value as boolean;
}

function textOf(node: Node): string {
  if (node.type !== "string" || node.value === "") throw new Mistake(node, "write some text in double quotes");
  // The `\t` of "models\tank.ts" is a tab.
  if (/\p{Cc}/u.test(node.value as string)) throw new Mistake(node, "a backslash starts an escape; write / or \\\\");
  return node.value as string;
}
