import { createCipheriv, createHmac, pbkdf2Sync } from "node:crypto";
import { runInNewContext } from "node:vm";
import { describe, expect, it } from "vitest";
import { CRYPTO, FUNCTIONS, UTILITIES } from "../../host/boards/virtual/node/builtins.ts";
import { scriptWith } from "../support/boards.ts";
import { runOnEspruino } from "../support/espruino.ts";
import { seededRandom } from "../support/simulated/clock.ts";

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

function onVirtualBoard(script: string) {
  const printed = [];
  runInNewContext(script, { ...FUNCTIONS, E: UTILITIES, require: () => CRYPTO, print: (line) => printed.push(line) });
  return printed.join("\n");
}

describe.each(["aes", "sha1"])("a board's %s cipher gives the published results and Node's", (cipher) => {
  async function check(run) {
    const cases = casesOf(cipher);
    const code = await scriptWith(cipher, "test/support/programs/cipher.ts");
    const printed = await run(
      `var chipdevs={};${code};var cipher=chipdevs.cipher;${cases.map(([expression]) => `print(btoa(${expression}));`).join("")}`,
    );
    expect(printed.trim().split(/\s+/)).toEqual(cases.map(([, result]) => btoa(hex(result))));
  }

  it("in Node", () => check(onVirtualBoard));
  it("on the real interpreter", { tags: "espruino-linux" }, () => check((script) => runOnEspruino(`${script}quit()`)));
});
