import fc from "fast-check";

const { constantFrom, oneof, tuple } = fc;

export const source = (x: number) => (Object.is(x, -0) ? "(-0)" : `(${x})`);

export const anyNumber = oneof(
  fc.integer({ min: -40, max: 40 }),
  fc.integer(),
  fc.integer({ min: -99_999, max: 99_999 }).map((thousandths) => thousandths / 1000),
  tuple(fc.integer(), fc.integer({ min: 1 })).map(([above, below]) => above / below),
  fc.double(),
  constantFrom(0, -0, 0.5, NaN, Infinity, 2 ** 31, -(2 ** 31), 2 ** 32, 2 ** 53, 2 ** 63, 1e20, 1e23),
);

const BINARY = "+ - * / % & | ^ << >> >>> < <= > >= == === !== && || ??".split(" ");
const MATHS = "round trunc floor ceil abs sign sqrt fround clz32".split(" ");

const { expression } = fc.letrec<{ expression: string }>((tie) => {
  const operand = tie("expression");
  const variable = constantFrom("a", "b", "c", "o.x", "list[0]");
  return {
    expression: oneof(
      { maxDepth: 4, depthSize: "large" },
      variable,
      anyNumber.map(source),
      { weight: 6, arbitrary: tuple(operand, constantFrom(...BINARY), operand).map((parts) => `(${parts.join(" ")})`) },
      tuple(constantFrom("-", "+", "~", "!"), operand).map(([operator, value]) => `(${operator}${value})`),
      tuple(constantFrom(...MATHS), operand).map(([name, value]) => `Math.${name}(${value})`),
      tuple(constantFrom("imul", "min", "max"), operand, operand).map(([name, x, y]) => `Math.${name}(${x}, ${y})`),
      tuple(operand, operand, operand).map(([test, yes, no]) => `(${test} ? ${yes} : ${no})`),
      tuple(variable, constantFrom("", "+", "-", "*", "/", "|", "<<", "||"), operand).map(
        ([target, operator, value]) => `(${target} ${operator}= ${value})`,
      ),
      variable.map((target) => `(${target}++)`),
      operand.map((value) => `change(${value})`),
    ),
  };
});

/** The sign of a zero is kept only on its way to a divisor, so the results lose it. */
export const expressions = tuple(anyNumber, anyNumber, anyNumber, expression).map(
  ([a, b, c, value]) =>
    `let a = opaque(${source(a)}), b = opaque(${source(b)}), c = ${source(c)}; const o = { x: b }, list = [a];` +
    ` const change = (x) => { a = o.x = 3; return x; }; return [${value}, a, b, c, o.x, list[0]].map((x) => x === 0 ? 0 : x)`,
);

/** `jumps` are those that are legal here. */
function statements(depth: number, jumps: string[]): fc.Arbitrary<string> {
  const test = fc.integer({ min: 2, max: 4 }).map((period) => `++n % ${period}`);
  const simple = oneof(
    constantFrom(
      "log.push(n++, x);",
      "x = n;",
      "later.push(() => x);",
      "fail();",
      "v = n;",
      "log.push(v);",
      "{ var v; }",
    ),
    tuple(test, constantFrom(...jumps)).map(([when, jump]) => `if (!(${when})) ${jump};`),
  );
  if (!depth) return simple;
  const label = `label${depth}`;
  const inner = statements(depth - 1, jumps);
  const turn = statements(depth - 1, [...jumps, "break", "continue", `break ${label}`, `continue ${label}`]);
  const clause = statements(depth - 1, [...jumps, "break"]);
  const heads = [`for (let i = 0; i < 2; i++)`, `for (const i of [3, 4])`, `for (const i in { p: 1, q: 2 })`];
  const compound = oneof(
    tuple(constantFrom(...heads), turn).map(([head, body]) => `${label}: ${head} { let x = i; ${body} }`),
    turn.map((body) => `{ let left = 2; ${label}: do { ${body} } while (--left); }`),
    turn.map((body) => `{ let left = 2; ${label}: while (left--) { ${body} } }`),
    tuple(test, inner, inner).map(([when, yes, no]) => `if (${when}) { ${yes} } else { ${no} }`),
    tuple(test, inner).map(([when, yes]) => `if (${when}) { let x; ${yes} }`),
    tuple(fc.shuffledSubarray(["case 0:", "case 1:", "case 2:", "default:"]), clause, clause).map(
      ([cases, ...bodies]) =>
        `switch (n++ % 4) { ${cases.map((head, index) => `${head} { ${bodies[index % 2]} }`).join(" ")} }`,
    ),
    tuple(inner, inner).map(([tried, caught]) => `try { ${tried} } catch (e) { log.push(e); ${caught} }`),
    tuple(inner, inner).map(([tried, last]) => `try { ${tried} } finally { ${last} }`),
    statements(depth - 1, [...jumps, `break ${label}`]).map((body) => `${label}: { ${body} }`),
  );
  return fc.array(oneof(simple, compound), { minLength: 1, maxLength: 3 }).map((list) => list.join(" "));
}

export const programs = statements(3, ["return n", "return", "throw n"]).map(
  (body) =>
    `let n = opaque(0), x, v = "outer"; const log = [], later = [], fail = () => { if (++n % 3 === 0) throw -n; };` +
    ` const run = () => { ${body} }; try { log.push(run()); } catch (e) { log.push("threw", e); } return [log, v, later.map((f) => f())]`,
);
