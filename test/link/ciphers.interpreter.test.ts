import { createCipheriv, createHash, createHmac, pbkdf2Sync } from "node:crypto";
import { describe, expect, it } from "vitest";
import { startBareBoard } from "../../host/boards/virtual/bare-board.ts";
import { scriptWith } from "../support/boards.ts";
import { runOnEspruino } from "../support/espruino.ts";
import { seededRandom, TestClock } from "../support/simulated/clock.ts";

const KEY = "0123456789abcdef".repeat(4);
const hex = (text: string) => Buffer.from(text, "hex").toString("latin1");
const bytes = (text: string) => `atob("${btoa(text)}")`;
/** HMAC pads a short key with zeros. */
const hmacWith = (key: string) => `cipher.createHmac(cipher.hash,${bytes(key.padEnd(64, "\0"))})`;

/** Each is an expression, and its result in hexadecimal. */
const PUBLISHED = {
  aes: [
    // RFC 4231, cases 1 and 2.
    [`${hmacWith("\x0b".repeat(20))}("Hi There")`, "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7"],
    [
      `${hmacWith("Jefe")}("what do ya want for nothing?")`,
      "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843",
    ],
    // Cases 13 and 14 of the specification of GCM, which show AES-256 under a key of zeros for the counts 0, 1 and 2.
    [
      `cipher.crypt(function(key){return key},${bytes("\0".repeat(32))},${bytes("\0".repeat(48))})`,
      "dc95c078a2408989ad48a21492842087530f8afbc74536b9a963b4f1c4cb738bcea7403d4d606b6e074ec5d3baf39d18",
    ],
  ],
  sha1: [
    // RFC 2202, cases 1 and 2.
    [`${hmacWith("\x0b".repeat(20))}("Hi There")`, "b617318655057264e28bc0b6fb378c8ef146be00"],
    [`${hmacWith("Jefe")}("what do ya want for nothing?")`, "effcdf6ae5eb2fa2d27416d5f184df9c259a7c79"],
    // RFC 6070, case 1.
    [
      `cipher.crypt(${hmacWith("password")},"salt",${bytes("\0".repeat(20))})`,
      "0c60c80f961f0e71f3a9b524af6012062fe037a6",
    ],
  ],
};

const IN_NODE = {
  aes: (label, text) =>
    createCipheriv("aes-256-ctr", createHmac("sha256", KEY).update(label).digest(), Buffer.alloc(16)).update(text),
  sha1: (label, text) => pbkdf2Sync(KEY, label, 1, text.length, "sha1").map((byte, at) => byte ^ text[at]),
};

function casesOf(cipher: string) {
  const random = seededRandom(3);
  const compared = [1, 2, 3, 4, 15, 16, 17, 19, 20, 21, 63, 64, 65, 640, 1024].map((length) => {
    const text = Buffer.from(Array.from({ length }, () => random() * 256));
    const expression = `cipher.crypt(${hmacWith(KEY)},"E${length}",${bytes(text.toString("latin1"))})`;
    return [expression, IN_NODE[cipher](`E${length}`, text).toString("hex")];
  });
  return [...PUBLISHED[cipher], ...compared];
}

/** A program that prints the result of each case, and then "end". A chip needs time for its USB to start. */
async function programFor(cipher: string, cases: string[][], delay = 0) {
  const script = await scriptWith(cipher, "test/support/programs/cipher.ts");
  const prints = cases.map(([expression]) => `print(btoa(${expression}));`).join("");
  return {
    ...script,
    code: `${script.code};var cipher=chipdevs.cipher;setTimeout(function(){print();${prints}print("end")},${delay});`,
  };
}

async function onVirtualBoard(interpreter: string, program: object) {
  const clock = new TestClock();
  let printed = "";
  const board = await startBareBoard({ interpreter, clock, program }, (text) => (printed += text));
  await clock.pass(60, () => /end\r|Uncaught/.test(printed)).finally(board.close);
  return printed;
}

function expectResults(printed: string, cases: string[][]) {
  const results = [...cases.map(([, result]) => btoa(hex(result))), "end"];
  expect(printed.match(/[\w+/=]{3,}/g).slice(-results.length)).toEqual(results);
}

describe("a board's ciphers give the published results and Node's", () => {
  it.each(["aes", "sha1"])("%s, in Node", async (cipher) => {
    const cases = casesOf(cipher);
    expectResults(await onVirtualBoard("node", await programFor(cipher, cases)), cases);
  });

  it.for(["aes", "sha1"])("%s, on the real interpreter", { tags: "espruino-linux" }, async (cipher) => {
    const cases = casesOf(cipher);
    const { code } = await programFor(cipher, cases);
    expectResults(await runOnEspruino(`var chipdevs={};${code}setTimeout(quit,1)`), cases);
  });

  const hashes = [1, 55, 56, 63, 64, 119, 120, 1100].map((length) => {
    const text = "\xe9\0abc".repeat(length).slice(0, length);
    return [`cipher.hash(${bytes(text)})`, createHash("sha1").update(text, "latin1").digest("hex")];
  });
  const compiled = [...casesOf("sha1"), ...hashes];

  it("sha1, in machine code", async () => {
    expectResults(await onVirtualBoard("node", await programFor("compiled", compiled)), compiled);
  });

  it("sha1, in machine code on the emulated chip", { tags: "espruino-rp2040" }, async () => {
    const cases = [...PUBLISHED.sha1, ...hashes];
    expectResults(await onVirtualBoard("rp2040", await programFor("compiled", cases, 2000)), cases);
  });
});
