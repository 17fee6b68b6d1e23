import { createHash } from "node:crypto";
import { describe, expect, it } from "vitest";
import * as own from "../../board/machine/math/index.ts";
import { argumentLists } from "./math-arguments.ts";

/**
 * Digests of what Node 20.19 gives on x86-64, since not every Node can be asked: on arm64 its multiplications and
 * additions are fused, and from version 24 its `pow` is the C library's. Any other Node checks them.
 */
const RECORDED = {
  acos: "37d32995a8194280",
  asin: "b685112648911b50",
  atan: "b94367b8fba8e04e",
  atan2: "d193e2ef69033478",
  cbrt: "a5e5d68623e9031f",
  cos: "04ca36727870048a",
  cosh: "9c81f68cc1fee363",
  exp: "0af3957a17e4953f",
  expm1: "082048d518978fae",
  hypot: "611fc344fa992aec",
  hypot3: "86aaacffe5bb5122",
  log: "933fe95ed84545c0",
  log10: "3516fc57c1e5f449",
  log1p: "ccbc8b1c777d87a8",
  log2: "b79370af5ca8ee52",
  max: "2ae66890c6e9111c",
  min: "f32a59f21626e999",
  pow: "d6fe17fa045a20de",
  round: "86bea451810555b9",
  sign: "876e9f699bb0152d",
  sin: "6fba86cc9ec2b80a",
  sinh: "2c4753ab4e501743",
  tan: "78e037f9da9f5abb",
  tanh: "be4b356dbbe6c87e",
};

const isReferenceNode = process.arch === "x64" && parseInt(process.versions.node) < 24;
const listsOf = Object.fromEntries([1, 2, 3].map((arity) => [arity, argumentLists(arity, 1000)]));

function digest(compute, lists) {
  // NaN has many patterns of bits, so one number stands for them all.
  const results = Float64Array.from(lists, (list) => compute(...list)).map((x) => (Number.isNaN(x) ? 1234.5 : x));
  return createHash("sha256").update(results).digest("hex").slice(0, 16);
}

/** The margin is for `pow` with an exponent in the billions. Other results are a bit or two apart. */
function isClose(x, y) {
  return (
    Object.is(x, y) || (x !== y && Math.abs(x - y) <= 1e-13 * Math.min(Math.abs(x), Math.abs(y)) + Number.MIN_VALUE)
  );
}

describe.each(Object.keys(own))("the machine code's %s", (name) => {
  const [ours, nodes] = [own[name], Math[name.replace("hypot3", "hypot")]];
  const lists = listsOf[ours.length];

  it("gives the bits that Node gave on x86-64", () => {
    expect(digest(ours, lists)).toBe(RECORDED[name]);
  });

  it("gives this Node's bits, or nearly so if this Node rounds differently", () => {
    const agrees = isReferenceNode ? Object.is : isClose;
    expect(lists.filter((list) => !agrees(ours(...list), nodes(...list))).slice(0, 5)).toEqual([]);
    if (isReferenceNode) expect(digest(nodes, lists)).toBe(RECORDED[name]);
  });
});
