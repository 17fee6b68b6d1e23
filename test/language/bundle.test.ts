import { resolve } from "node:path";
import { runInNewContext } from "node:vm";
import { describe, expect, it } from "vitest";
import { bundle } from "../../host/build/bundle.ts";
import { minify } from "../../bench/board/minify.ts";
import { packageFile } from "../../host/support/package-files.ts";
import { runOnEspruino } from "../support/espruino.ts";
import { usersModule } from "./differential.ts";

const code = `
  import { startExecutor } from ${JSON.stringify(packageFile("runtime/realtime/executor.ts"))};
  function advance(time) { print(time); return time < 2000 ? time + 1000 : Infinity; }
  startExecutor(advance, getTime, setTimeout, clearTimeout, print, 1e6, 0, 4);`;
const executor = () => bundle({ entry: "main", modules: { main: { code } } });

describe("a bundle of the executor", () => {
  it("runs on Espruino", { tags: "espruino-linux" }, async () => {
    expect(await runOnEspruino((await executor()).code)).toBe("0\n1000\n2000");
  });

  it("runs in a Node context", async () => {
    const times = [];
    const globals = { getTime: () => Date.now() / 1000, setTimeout, clearTimeout, print: (time) => times.push(time) };
    runInNewContext((await executor()).code, globals);
    await expect.poll(() => times, { timeout: 60_000 }).toEqual([0, 1000, 2000]);
  });
});

const build = async (code: string) =>
  (await bundle({ entry: "main", modules: { main: usersModule(code, resolve("user.ts")) } })).code;
/** As the package's own code, or what it generates. */
const buildOwn = async (code: string) => (await bundle({ entry: "main", modules: { main: { code } } })).code;

describe("the minifier", () => {
  it("makes a rare function where it is called, unless it has other uses", async () => {
    const code = await buildOwn(`
      function once(a) { "rare"; return a + 1111; }
      function twice(a) { "rare"; return a + 2222; }
      globalThis.f = (a) => once(a) + twice(a) + twice(-a);`);
    expect(code.indexOf("2222")).toBeLessThan(code.indexOf("globalThis"));
    expect(code.indexOf("1111")).toBeGreaterThan(code.indexOf("globalThis"));
    expect(runInNewContext(`${code}; f(1)`)).toBe(5556);
  });

  it("puts a short function of one caller in the place of its call", async () => {
    const code = await buildOwn(`function half(a) { return a / 2; } globalThis.f = (b) => half(b) + 1;`);
    expect(code).toMatch(/^globalThis.f=(\w)=>\1\/2\+1;$/);
  });

  it.for([
    ["is changed by the function", `let n = 1; function g(a) { "rare"; n++; return a + n; }`, `g(n)`],
    ["is changed by a later argument", `let n = 1; function g(a, b) { "rare"; return a * 10 + b; }`, `g(n, ++n)`],
    ["is read by a closure", `let n = 1; function g(a) { "rare"; return () => a; }`, `[g(n), n++][0]()`],
    ["is a member that changes", `const o = { n: 1 }; function g(a) { "rare"; o.n++; return a; }`, `g(o.n)`],
    ["is not used, but has an effect", `let n = 1; function g(a) { "rare"; return n; }`, `g(n++)`],
    ["has a getter", `let n = 0; const o = { get x() { return ++n; } }; const g = (a) => 1;`, `g(o.x) + n`],
    ["has no parameter", `let n = 1; function g() { "rare"; return n; }`, `g(n++)`],
    ["is assigned to", `const n = Math.abs(1); function g(a) { "rare"; a++; return a; }`, `g(n) + n`],
  ])("keeps the meaning of an argument that %s", async ([, declarations, call]) => {
    const source = `${declarations} globalThis.f = () => ${call};`;
    const run = (code: string) => runInNewContext(`${code}; [f(), f()].join()`);
    expect(run(await buildOwn(source))).toBe(run(source));
  });

  it("gives a function that is called in a loop fresh variables each time", async () => {
    const code = await buildOwn(`
      const seen = [];
      function note(a) { "rare"; var kept; if (a === 0) kept = 7; seen.push(kept); }
      globalThis.f = () => { for (let a = 0; a < 2; a++) note(a); return seen.join(); };`);
    expect(runInNewContext(`${code}; f()`)).toBe("7,");
  });

  it("writes a choice with braces only where it may be passed over often", async () => {
    const code = await buildOwn(`if (getTime()) print(1); globalThis.f = () => { if (getTime()) print(2); };`);
    expect(code).toContain("&&print(1)");
    expect(code).toContain("{print(2)}");
  });

  it("gives the shortest names to the variables that are mentioned most", async () => {
    const names = Array.from({ length: 100 }, (_, index) => `v${index}`);
    const code = await build(`var ${names.map((name) => `${name} = getTime()`).join()}; print(${names.join()}, v99);`);
    expect(code).toMatch(/,a,a\);$/);
  });

  it("keeps variables in their order, and ahead of functions", async () => {
    const code = await build(`var a = 11, b = 22; function f() { return a++ + b++; } print(f(), f());`);
    expect(code).toMatch(/^var \w=11,\w=22;function /);
  });

  it("names no variable after a pin or a built-in", async () => {
    const names = Array.from({ length: 2000 }, (_, index) => `v${index}`);
    const code = await build(`var ${names.map((name) => `${name} = getTime()`).join()}; print(${names.join()});`);
    const given = /print\((.*)\)/.exec(code)![1]!.split(",");
    expect(new Set(given).size).toBe(names.length);
    expect(given.filter((name) => /^([A-Z]\w+|E|g|of|url)$/.test(name))).toEqual([]);
  });

  it("keeps only the top-level names that it is asked to", async () => {
    const { code } = await minify(`var factor = getTime(); function scale(x) { return x * factor; }`, ["scale"]);
    expect(code).toMatch(/^var \w=getTime\(\);function scale\(/);
  });
});

describe("a user's code", () => {
  it("gains nothing in plain arithmetic", async () => {
    const body = "return(a*b+c)/4-a%b";
    expect(await build(`print(function (a, b, c) { ${body} })`)).toBe(`print(function(a,b,c){${body}});`);
  });

  it("gains nothing in bit operations on values that are known to be small", async () => {
    const code = await build(`const bytes = new Uint8Array(2); print((bytes[0] << 8) | bytes[1], bytes.length >> 1)`);
    expect(code).not.toContain("%");
  });

  it("gains nothing for numbers that pass through objects and calls, beside text", async () => {
    const code = await build(`
      class Mean { sum = 0; name = "mean"; add(x) { return (this.sum += x * 2) > 9; } }
      const mean = new Mean(), apply = (f, x) => f(x);
      print(mean.name, apply((x) => mean.add(x) && x - 1, analogRead(D1)));`);
    expect(code).not.toContain("typeof");
  });

  it("reads the interpreter's text as a decimal", { tags: "espruino-linux" }, async () => {
    const code = await build(`print(E.decodeUTF8("045", [], "") * 1)`);
    expect(await runOnEspruino(code)).toBe("45");
  });

  it("gains only the helpers that it uses", async () => {
    expect((await build(`print(Math.trunc(getTime()))`)).match(/function|=>/g)).toHaveLength(1);
  });

  it("may hold what a board lacks, if it never uses it", async () => {
    expect(await build(`function unused() { return new Map(); } print(1)`)).toBe("print(1);");
  });

  it("is told of a module that a board lacks", async () => {
    await expect(build(`import fs from "node:fs"; print(fs)`)).rejects.toThrow(
      `"node:fs", which a board does not have`,
    );
  });
});

describe("the package's own code", () => {
  /** Returns the script, having seen that it prints what the source does. */
  async function shorten(source: string) {
    const { code } = await bundle({ entry: "main", modules: { main: { code: source } } });
    const [expected, printed] = [source, code].map((script) => {
      const lines = [];
      runInNewContext(script, { print: (value) => lines.push(value), getTime: () => 5 });
      return lines;
    });
    expect(printed).toEqual(expected);
    return code;
  }

  it("has the members of a constant object put in their place", async () => {
    const code = await shorten(`const Field = { token: 1, text: 2 };
      print([7, 8, getTime()][Field.text]); print(Field.token);`);
    expect(code).not.toMatch(/token|text/);
  });

  it.each(["Field.token = getTime();", "Field.token++;", "Object.assign(Field, { token: 3 });", "delete Field.token;"])(
    "keeps an object after %s",
    async (change) => {
      expect(await shorten(`const Field = { token: 1 }; ${change} print(Field.token);`)).toContain(".token");
    },
  );

  it("has a constant argument folded only into a function that has one caller and does not change it", async () => {
    const code = await shorten(`
      function once(isKeyed, given) { return () => print(isKeyed ? "keyed" : given); }
      function twice(step) { print(step + getTime()); }
      function counts(left) { while (left--) print(left); }
      once(false, getTime())(); twice(1); twice(2); counts(2);`);
    expect(code).not.toContain("keyed");
  });

  it("has an assignment moved into the condition that reads it", async () => {
    const code = await shorten(`let late;
      function check() { late = getTime() - 1; if (late > 3) print(late); }
      check(); check();`);
    expect(code).toMatch(/\(\w+=\w+\(\)-1\)>3/);
  });

  it.each([
    "last = next(); print(count + last);",
    "last = count; print(next() + last);",
    "last = count + 1; if (count > 9 && last) print(0);",
    "last = count + 1; while (last < 4) last++;",
    "last = count + 1; last += 2;",
  ])("keeps the order of %s", async (statements) => {
    await shorten(`let count = 0, last = 0;
      function next() { return ++count; }
      function run() { ${statements} print(last); }
      run(); run(); print(next());`);
  });
});
