import { existsSync, renameSync } from "node:fs";
import { describe, it } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { startVirtualBoard } from "../../host/boards/virtual/index.ts";
import { freePort } from "../support/boards.ts";
import { templateProject, workspace } from "./support.ts";

/** A virtual board that stands for hardware, and a project that names its port. */
async function projectWithBoard(context) {
  const project = templateProject(context);
  const board = await startVirtualBoard({ interpreter: "node" });
  context.onTestFinished(board.close);
  project.write("chipdevs.json", { model: "model.ts", boards: { shed: { port: board.address } } });
  return project;
}

describe.concurrent("the command line", () => {
  it("tells its version, and shows an example in every command's help", async (context) => {
    const { chipdevs } = workspace(context);
    context.expect(await chipdevs("--version")).toEqual({ status: 0, output: `${manifest.version}\n` });
    const commands = (await chipdevs("--help")).output.match(/(?<=^ {2})(?!help|chipdevs)[a-z]+/gm);
    context.expect(commands).toContain("doctor");
    for (const command of commands) {
      const example = new RegExp(`Examples?:\\n( {2}.*\\n)* {2}chipdevs ${command}\\b`);
      context.expect((await chipdevs(command, "--help")).output).toMatch(example);
    }
  });
});

describe.concurrent("chipdevs init", () => {
  it("makes a project that simulates at once", async (context) => {
    const { chipdevs, read } = workspace(context);
    context.expect((await chipdevs("init", "My Shed")).output).toContain('cd "My Shed"');
    context.expect(JSON.parse(read("My Shed/package.json")).name).toBe("my-shed");
    context.expect((await chipdevs("sim", "My Shed/model.ts", "--until", "5s")).output).toMatch(/3s +heat +false/);
  });

  it("overwrites nothing, and writes no test for a model that is not its own", async (context) => {
    const { chipdevs, read, write, path } = workspace(context);
    for (const name of ["model.ts", "package.json"]) write(name, "{}");
    context.expect((await chipdevs("init")).output).toContain("Left as they were: package.json");
    context
      .expect([read("model.ts"), read("package.json"), existsSync(path("model.test.ts"))])
      .toEqual(["{}", "{}", false]);
    context.expect(await chipdevs("init", "model.ts")).toMatchObject({ status: 1 });
  });
});

describe.concurrent("chipdevs dev", () => {
  it("follows each save, runs on through mistakes, and stops cleanly", async (context) => {
    const { start, edit, write, path } = templateProject(context);
    const dev = start("dev");
    await dev.says(/Boards are virtual[^]*heat +true/);

    edit("model.ts", "const on = ", "const on: string = name ?? ");
    await dev.says(/name is not defined\n +at model.ts:\d+:\d+\nThe last version runs on/);
    await dev.says(/celsius/);
    edit("model.ts", /^/, 'import { name } from "./name.ts";\n');
    await dev.says(/Could not resolve/);
    write("name.ts", "export const name = undefined;");
    context.expect(await dev.says(/Running after/)).not.toContain("Flashing");

    edit("model.ts", "every: 1000", "every: 700");
    await dev.says(/Flashing[^]*Running after/);

    // As an editor that saves by renaming does.
    write("name.tmp", 'export const name = "barn";');
    renameSync(path("name.tmp"), path("name.ts"));
    await dev.says(/settings for "shed", but the model's boards are: barn/);
    context.expect(await dev.interrupt()).toMatchObject({ status: 0 });
  });

  it.for(["dev", "dev --hardware"])("keeps to a board's settings, as %s", async (command, context) => {
    const { start, edit, read, write } = await projectWithBoard(context);
    const { model, boards } = JSON.parse(read("chipdevs.json"));
    write("chipdevs.json", { model, boards: { shed: { ...boards.shed, restart: false } } });
    const failing = `atomic({ start: (m) => m.holdIn("a", 3000), internal() { throw new Error("worn out"); } })`;
    edit("model.ts", "const thermostat", `add("pump", ${failing}, { on }); const thermostat`);
    const said = await start(...command.split(" ")).says(/fault on shed.*\n/);
    context.expect(said).not.toContain("starts again");
  });

  it("flashes the project's hardware when it is asked to", async (context) => {
    const { start, edit } = await projectWithBoard(context);
    const dev = start("dev", "--hardware");
    await dev.says(/Flashing "shed" to the hardware at tcp:[^]*shed is up/);
    edit("model.ts", "every: 1000", "every: 700");
    await dev.says(/Flashing "shed"[^]*shed is up/);
  });
});

describe.concurrent("chipdevs flash", () => {
  it("evaluates the model's file once", async (context) => {
    const { chipdevs, edit } = await projectWithBoard(context);
    edit("model.ts", /^/, 'console.log("evaluated");\n');
    const { status, output } = await chipdevs("flash");
    context.expect([status, output.match(/evaluated/g)]).toEqual([0, ["evaluated"]]);
  });
});

describe.concurrent("chipdevs doctor", () => {
  it("follows a board from bare, through flashed, to out of date", async (context) => {
    const { expect } = context;
    const { chipdevs, edit } = await projectWithBoard(context);
    const bare = await chipdevs("doctor");
    expect(bare).toEqual({ status: 1, output: expect.stringMatching(/ok +firmware +Espruino.*\nFAIL +link.*flash/) });

    expect(await chipdevs("flash")).toMatchObject({ status: 0 });
    const flashed = await chipdevs("doctor");
    expect(flashed).toEqual({ status: 0, output: expect.stringMatching(/ok +link[^]*as the model builds it/) });
    expect((await chipdevs("run", "--hardware", "--until", "1s")).output).toMatch(/"shed" is the hardware[^]*is up/);

    edit("model.ts", "every: 1000", "every: 700");
    expect((await chipdevs("doctor")).output).toMatch(/FAIL +firmware.*not as the model now builds it/);
  });

  it("reports a broken model and a dead port together", async (context) => {
    const { chipdevs, write } = templateProject(context);
    write("model.ts", "oops(");
    const { status, output } = await chipdevs("doctor", "--port", `tcp://127.0.0.1:${await freePort()}`);
    context.expect(output).toMatch(/FAIL +model +model.ts:1:6[^]*FAIL +port/);
    context.expect(status).toBe(1);
  });
});

it.concurrent("chipdevs run leaves a project's hardware alone unless it is asked for", async (context) => {
  const { chipdevs, write } = templateProject(context);
  write("chipdevs.json", { model: "model.ts", boards: { shed: { port: "never-opened" } } });
  const { status, output } = await chipdevs("run", "--until", "0s");
  context.expect(output).toMatch(/^Boards are virtual; --hardware uses real ones/);
  context.expect(status).toBe(0);
});

it.concurrent.for([
  [["monitor"], 'give --port COM3 for "shed", or --port COM4 for "barn"'],
  [["flash", "--node", "barn", "--port", "COM3"], 'gives COM3 to "shed", not "barn"'],
  [["run"], "D1 is already used by"],
  [["run", "--scale", "2"], "D1 is already used by"],
  [["sim", "day.rec"], "is a recording"],
])("chipdevs %j names the mistake in a project with two boards", async ([words, message], context) => {
  const { chipdevs, write } = workspace(context);
  write("chipdevs.json", { model: "model.ts", boards: { shed: { port: "COM3" }, barn: { port: "COM4" } } });
  write("day.rec", "");
  write(
    "model.ts",
    `import { coupled, Relay } from "chipdevs";
    export default coupled(({ add }) => ["shed", "shed", "barn"].forEach((on, n) => add("r" + n, Relay, { on, pin: "D1" })));`,
  );
  context.expect(await chipdevs(...words)).toEqual({ status: 1, output: context.expect.stringContaining(message) });
});
