import { mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { describe, expect, it } from "vitest";
import { readProjectFile } from "../../host/load/project/project-file.ts";
import { findProject, openProject } from "../../host/load/project/project.ts";
import { templateProject, workspace } from "./support.ts";

function read(context, text) {
  const file = workspace(context).path("chipdevs.json");
  writeFileSync(file, text);
  return readProjectFile(file);
}

const withShed = (settings) => `{ "model": "m.ts",\n"boards": { "shed": { ${settings} } } }`;

describe("chipdevs.json", () => {
  it("reads the same with a mark, comments, CRLF, trailing commas and Windows paths", (context) => {
    const text = `\uFEFF// mine\r\n{"model": "src\\\\m.ts", "boards": {"shed": {"board": "Puck.js", "baud": "9600",},},}`;
    expect(read(context, text)).toEqual({
      model: "src/m.ts",
      boards: new Map([["shed", { board: "puckjs", baud: "9600" }]]),
    });
  });

  it("takes the settings of a build, and ignores the JIT's", (context) => {
    const { boards } = read(context, withShed('"jit": true, "script": true, "heap": 4000'));
    expect(boards.get("shed")).toEqual({ script: true, heap: 4000 });
  });

  it.for([
    ["", /:1:1: this is not JSON/],
    ["[]", /:1:1: write this as/],
    ["{}", /name the model's file/],
    ['{ "model": "models\\tank.ts" }', /:1:12: a backslash/],
    ['{ "model": "a.ts", "model": "b.ts" }', /"model" is given twice/],
    [withShed('"prot": "COM3"'), /:2:23: "prot" is not one of board, port/],
    [withShed('"board": "uno"'), /board: there is no board "uno"/],
    [withShed('"baud": 9.6'), /baud: "9.6" is not a baud rate/],
    [withShed('"script": "false"'), /script: write true or false/],
    [withShed('"heap": "4k"'), /heap: "4k" is not the size of a heap/],
    [withShed('"wifi": "Home"'), /needs both "wifi" and "dial"/],
    [withShed('"port": "COM3" }, "tank": { "port": "COM3"'), /"shed" and "tank" are both on COM3/],
    [Buffer.from("\uFEFF{}", "utf16le"), /save it as UTF-8/],
    ["[".repeat(100_000), /nested too deeply/],
    [" ".repeat(2 << 20), /larger than 1 MB/],
  ])("names the cause of mistake %#", ([text, message], context) => {
    expect(() => read(context, text)).toThrow(message);
  });

  it("is found from a folder below, and applies only to its own model", async (context) => {
    const { path, write } = templateProject(context);
    mkdirSync(path("notes"));
    write("other.ts", "");
    expect(resolve((await findProject(path("notes"))).model)).toBe(path("model.ts"));
    expect([...(await openProject(path("model.ts"))).boards.keys()]).toEqual(["shed"]);
    expect((await openProject(path("other.ts"))).boards.size).toBe(0);
  });

  it("gives build each board's kind, unless an option does, and refuses a misspelt board", async (context) => {
    const { chipdevs, write } = templateProject(context);
    write("chipdevs.json", { model: "model.ts", boards: { shed: { board: "puckjs" } } });
    const [own, given] = await Promise.all([chipdevs("build"), chipdevs("build", "--board", "mdbt42q")]);
    expect(own.output).toContain("Puck.js");
    expect(given.output).toContain("MDBT42Q");
    write("chipdevs.json", { model: "model.ts", boards: { shad: {} } });
    expect(await chipdevs("build")).toEqual({ status: 1, output: expect.stringContaining('settings for "shad"') });
  });
});
