import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, posix, win32 } from "node:path";
import { runInThisContext } from "node:vm";
import { transformSync } from "esbuild";
import { afterAll, expect, test } from "vitest";
import { inspect } from "../../host/build/program/reflect/inspector.ts";
import { loadModel } from "../../host/load/load-model.ts";
import { fileAt } from "../../host/support/source-location.ts";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "C# 100% é ")));
afterAll(() => rmSync(folder, { recursive: true }));

function write(name, text) {
  const file = join(folder, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}

test.each([
  ["lib%231/a.ts", String.raw`C:\Zoë Test\lib#1\a.ts`],
  ["../50% off.ts", String.raw`C:\50% off.ts`],
  ["file:///D:/data%20set/a.ts", String.raw`D:\data set\a.ts`],
  ["file:////server/share/a.ts", String.raw`\\server\share\a.ts`],
  ["file://server/share/a.ts", String.raw`\\server\share\a.ts`],
])("on Windows, the URL %s names a file", (source, file) => {
  expect(fileAt(source, String.raw`C:\Zoë Test`, win32)).toBe(file);
});

test("elsewhere, a whole URL names a file", () => {
  expect(fileAt("file:///data%20set/a.ts", "/home", posix)).toBe("/data set/a.ts");
});

test("a mistake in an imported file is placed there, whatever its folder is called", async () => {
  write("lib#1 50%/part.ts", '\nthrow new Error("no");');
  const loading = loadModel(write("model.ts", 'import "./lib#1 50%/part.ts";'));
  await expect(loading).rejects.toThrow(`${join("lib#1 50%", "part.ts")}:2:7: no`);
});

test("a function is traced to its source, whatever its folder is called", () => {
  const { code } = transformSync("(a: number) => a", { loader: "ts", sourcefile: "../part.ts", sourcemap: "inline" });
  const { start, locate } = inspect(runInThisContext(code, join(folder, "dist", "part.js")));
  expect(locate(start.line, start.column).source).toBe(join(folder, "part.ts"));
});
