import { runInNewContext } from "node:vm";
import { GenMapping, addMapping, toEncodedMap } from "@jridgewell/gen-mapping";
import { bundle } from "../../host/build/bundle.ts";

/** The minifier takes code with no absolute path for generated, so these programs go through all of its passes. */
export const USER_FILE = "user.ts";

/** Hides a value from the minifier, and from the compiler's own analysis. */
export const OPAQUE = `const held = []; function opaque(value) { held.unshift(value); return held.shift(); }`;

/** Writes a value out in full, with each number as its bits. It means the same on both interpreters. */
export const SHOW = `function show(value) {
  if (typeof value === "number") {
    var whole = value !== value || (value === (value | 0) && 1 / value !== -1 / 0);
    return whole ? "" + value : "bits " + [].slice.call(new Uint32Array(new Float64Array([value]).buffer)).join();
  }
  if (typeof value !== "object" || !value) return typeof value + " " + (typeof value === "function" ? "" : value);
  var parts = Array.isArray(value) ? [value.length] : [];
  var keys = Object.keys(value).filter(function (key) { return !Array.isArray(value) || value[key] !== undefined; });
  keys.sort().forEach(function (key) { parts.push(key + ": " + show(value[key])); });
  return "{" + parts.join(", ") + "}";
}`;

/** A module as the model compiler gives it, in which every line is the user's. */
export function usersModule(code: string, source = USER_FILE) {
  const map = new GenMapping();
  code.split("\n").forEach((_, index) => {
    const start = { line: index + 1, column: 0 };
    addMapping(map, { generated: start, original: start, source });
  });
  return { code, map: toEncodedMap(map) };
}

export function runInNode(script: string): string {
  const printed = [];
  runInNewContext(script, { print: (text) => printed.push(text) });
  return printed.join("\n").trimEnd();
}

/** A program that prints what each function body returns: as it is written, and as it is built. The first body is on line 2. */
export async function build(bodies: string[], options = {}) {
  const cases = `const cases = [\n${bodies.map((body) => `function () { ${body} }`).join(",\n")}];\n${OPAQUE}`;
  const main = `${SHOW} cases.forEach((run) => print(show(run())));`;
  const modules = {
    main: { code: `import { cases } from "cases"; ${main}` },
    cases: usersModule(`export ${cases}`),
  };
  const { code } = await bundle({ entry: "main", modules, ...options });
  return { written: `"use strict"; ${cases} ${main}`, built: code };
}
