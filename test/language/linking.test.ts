import { runInNewContext } from "node:vm";
import { describe, expect, it } from "vitest";
import { bundle } from "../../host/build/bundle.ts";
import { originAt } from "../../host/build/language/linking/origins.ts";
import { parseWithOrigins } from "../../host/build/language/linking/sources.ts";
import { storedTree, storeTree } from "../../host/build/language/linking/stored-trees.ts";
import { fingerprint, walk } from "../../host/build/language/tree.ts";
import { packageFile } from "../../host/support/package-files.ts";
import { usersModule } from "./differential.ts";

const build = async (main: string, others: Record<string, string> = {}) => {
  const modules = Object.entries({ main, ...others }).map(([name, code]) => [name, usersModule(code)]);
  return (await bundle({ entry: "main", modules: Object.fromEntries(modules) })).code;
};

function printedBy(script: string) {
  const lines = [];
  runInNewContext(script, { print: (value) => lines.push(value), getTime: () => 5 });
  return lines;
}

describe("modules", () => {
  it("keep their own names, and run after what they import", async () => {
    const code = await build(
      `import first, { count as total, raise } from "a"; import * as b from "b";
      const count = 100; raise(); print([first, total, count, b.count, b.again()].join());`,
      {
        a: `export default 1; export let count = 10; export function raise() { count++; } print("a");`,
        b: `export * from "c"; const count = 20; export { count }; print("b");`,
        c: `const count = getTime(); const get = () => count; export { get as again }; print("c");`,
      },
    );
    expect(printedBy(code)).toEqual(["a", "c", "b", "1,11,100,20,5"]);
  });

  it("are told of a name that is not exported, and of a syntax error's line", async () => {
    await expect(build(`import { x } from "a"; print(x)`, { a: "" })).rejects.toThrow('"x", which a does not export');
    await expect(build("print(1);\nprint(;")).rejects.toThrow(":2: Unexpected token");
  });
});

describe("what is dropped", () => {
  it.each([
    ["a branch that a constant rules out", "const IS_ON = false; if (IS_ON && getTime()) print(new Map());"],
    ["one that every call rules out", "function f(list) { if (list) print(new Map()); } f(); f(undefined);"],
    ["a variable that is only set", "let kept; kept = () => new Map(); print(1);"],
    ["what only a dropped branch used", "const make = () => new Map(); let on = 0; if (on) on = 0, print(make());"],
  ])("includes %s", async (_, source) => {
    expect(printedBy(await build(source))).toEqual(printedBy(source));
  });

  it.each([
    "let on = false; function set() { on = true; } set(); print(on ? 1 : 2);",
    "function f(on) { print(on ? 1 : 2); } f(true); f(false);",
    "function f(on) { print(on ? 1 : 2); } f(true); [false].forEach(f);",
    "print(early ? 1 : 2); var early = true;",
    "if (false) { var late = 1; } print(late);",
    "let unread; unread = print(1); print((print(2), false) && 3);",
    "let on = 0; [on] = [1]; for (const each of [on]) print(each && on ? 1 : 2);",
    "for (let unread = () => print(0), count = 0; count < 2; count++) print(count);",
    "const list = { get item() { return print(1); } }; list.item;",
    "const twice = (x) => x * 2; let unread; function f(x) { unread = twice(x); print(x); } f(1); f(2);",
  ])("changes nothing in %s", async (source) => {
    expect(printedBy(await build(source))).toEqual(printedBy(source));
  });
});

describe("a stored tree", () => {
  const file = packageFile("runtime/protocol/frames.ts");
  const text = `const pattern = /^a+/g; export const test = ({ line = 1 }) => pattern.test(\`a\${line}\`);`;
  const parse = () => parseWithOrigins(text, (position) => originAt(file, position));
  const trees = {};
  storeTree(trees, file, text, parse());

  it("is the tree that was parsed, with its origins", () => {
    const nodesOf = (program) => {
      const nodes = [];
      walk(program, ({ type, loc, value }) =>
        nodes.push([type, loc.source, { ...loc.start }, value instanceof RegExp]),
      );
      return nodes;
    };
    expect(fingerprint(storedTree(trees, file, text), false)).toBe(fingerprint(parse(), false));
    expect(nodesOf(storedTree(trees, file, text))).toEqual(nodesOf(parse()));
  });

  it("is not used once its file has changed", () => {
    expect(storedTree(trees, file, `${text};`)).toBeUndefined();
  });
});
