import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ensureKey, keyedNodes, readKey } from "../../host/boards/keys.ts";

function project(context) {
  const folder = mkdtempSync(join(tmpdir(), "my project "));
  context.onTestFinished(() => rmSync(folder, { recursive: true }));
  const keys = join(folder, ".chipdevs", "keys");
  const keyFiles = () =>
    readdirSync(keys)
      .filter((name) => name.endsWith(".json"))
      .map((name) => join(keys, name));
  return { folder, model: join(folder, "model.ts"), keyFiles };
}

it("makes one lasting key for each board, whatever its name", async (context) => {
  const { model, keyFiles } = project(context);
  const names = ["shed", "Shed", "../shed", "con"];
  expect(await readKey(model, "shed")).toBeUndefined();
  const keys = await Promise.all(names.map((name) => ensureKey(model, name)));
  expect(new Set(keys).size).toBe(names.length);
  expect(keyFiles()).toHaveLength(names.length);
  expect((await keyedNodes(model)).sort()).toEqual([...names].sort());
  expect([await readKey(model, "shed"), await ensureKey(model, "shed")]).toEqual([keys[0], keys[0]]);
});

it("keeps keys from other users and from git", async (context) => {
  const { folder, model, keyFiles } = project(context);
  await ensureKey(model, "shed");
  if (process.platform !== "win32") expect(statSync(keyFiles()[0]).mode & 0o777).toBe(0o600);
  const git = (...words) => execFileSync("git", words, { cwd: folder, encoding: "utf8", stdio: "pipe" });
  git("init");
  expect(git("status", "--porcelain")).toBe("");
});

it("refuses a damaged key file without quoting it or replacing it", async (context) => {
  const { model, keyFiles } = project(context);
  const key = await ensureKey(model, "shed");
  writeFileSync(keyFiles()[0], `{"format":1,"key":${key}`);
  const error = await ensureKey(model, "shed").catch((thrown) => thrown);
  expect(error.message).toMatch(/not a key that this version can read/);
  expect(error.message).not.toContain(key.slice(0, 8));
});
