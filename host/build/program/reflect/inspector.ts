// What a function value does not show: the variables that it captured, and where it was written.
import { readFileSync } from "node:fs";
import { Session, type Debugger, type Runtime } from "node:inspector";
import { dirname, resolve } from "node:path";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { fileAt } from "../../../support/source-location.ts";
import { originAt, type Origin } from "../../language/linking/origins.ts";

export type AnyFunction = (...parameters: never[]) => unknown;

export interface Internals {
  /** The captured scopes, innermost first, without the global one. */
  readonly scopes: readonly Readonly<Record<string, unknown>>[];
  /** The URL of its script, which for generated code is empty. */
  readonly script: string;
  /** Where the parameter list, or else the function, starts in its script. Both count from 0. */
  readonly start: { readonly line: number; readonly column: number };
  /** Leads from a position in that script to the source. */
  readonly locate: (line: number, column: number) => Origin | undefined;
}

const EXCHANGE = Symbol.for("chipdevs.inspector");
const exchange: { value?: unknown } = {};
const scripts = new Map<string, Debugger.ScriptParsedEventDataType & { locate?: Internals["locate"] }>();
let session: Session | undefined;

/** A session in its own process answers before `post` returns, and opens no port. */
function ask(method: string, params: object = {}): unknown {
  session ??= connect();
  let answer: unknown;
  session.post(method, params, (error, result) => (answer = error ?? result));
  if (answer instanceof Error) throw answer;
  return answer;
}

function connect(): Session {
  const connected = new Session();
  connected.connect();
  connected.on("Debugger.scriptParsed", ({ params }) => {
    if (!scripts.has(params.scriptId)) scripts.set(params.scriptId, params);
  });
  Object.defineProperty(globalThis, EXCHANGE, { value: exchange, configurable: true });
  return connected;
}

/** Returns nothing for a built-in or bound function, which has no source. */
export function inspect(fn: AnyFunction): Internals | undefined {
  const objectGroup = "chipdevs";
  const slot = `globalThis[Symbol.for("${EXCHANGE.description!}")].value`;
  exchange.value = fn;
  const { objectId } = (ask("Runtime.evaluate", { expression: slot, objectGroup }) as Runtime.EvaluateReturnType)
    .result;
  const { internalProperties = [] } = ask("Runtime.getProperties", {
    objectId,
    ownProperties: true,
  }) as Runtime.GetPropertiesReturnType;
  const internal = (name: string): Runtime.RemoteObject | undefined =>
    internalProperties.find((entry) => entry.name === name)?.value;
  const location = internal("[[FunctionLocation]]")?.value as Debugger.Location | undefined;
  if (location) {
    ask("Runtime.callFunctionOn", {
      objectId: internal("[[Scopes]]")!.objectId,
      functionDeclaration: `function () { ${slot} = this; }`,
    });
  }
  ask("Runtime.releaseObjectGroup", { objectGroup });
  if (!location) return undefined;
  const scopes = exchange.value as { description: string; object: Record<string, unknown> }[];
  return {
    scopes: Array.from(scopes).flatMap(({ description, object }) => (description === "Global" ? [] : [object])),
    start: { line: location.lineNumber, column: location.columnNumber ?? 0 },
    locate: locatorOf(location.scriptId),
    script: scripts.get(location.scriptId)?.url ?? "",
  };
}

function locatorOf(scriptId: string): Internals["locate"] {
  if (!scripts.has(scriptId)) {
    // The debugger lists every script as it starts. Left on, it would slow the kernel.
    ask("Debugger.enable");
    ask("Debugger.disable");
  }
  const script = scripts.get(scriptId);
  if (!script?.url) return () => undefined;
  return (script.locate ??= createLocator(script.url, script.sourceMapURL));
}

function createLocator(script: string, mapUrl: string | undefined): Internals["locate"] {
  const file = fileNamed(script, ".");
  if (!mapUrl) return (line, column) => originAt(file, { line: line + 1, column });
  const folder = dirname(file);
  const text = mapUrl.startsWith("data:")
    ? Buffer.from(mapUrl.split(",")[1]!, "base64")
    : readFileSync(fileAt(mapUrl, folder));
  // Given the folder, the map would join its sources to it as URLs, which goes wrong at a drive letter or a "#".
  const map = new TraceMap(text.toString());
  const files = new Map(map.resolvedSources.map((source) => [source, fileNamed(source, folder)]));
  return (line, column) => {
    const found = originalPositionFor(map, { line: line + 1, column });
    if (found.source === null) return undefined;
    return originAt(files.get(found.source)!, { line: found.line, column: found.column });
  };
}

function fileNamed(pathOrUrl: string, folder: string): string {
  return pathOrUrl.startsWith("file:") ? fileAt(pathOrUrl) : resolve(folder, pathOrUrl);
}
