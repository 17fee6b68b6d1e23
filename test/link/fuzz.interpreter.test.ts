import { deflateRawSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { parseManifest } from "../../host/contracts/manifest.ts";
import { CHECKSUM } from "../../host/boards/link/seals.ts";
import { UserError } from "../../runtime/errors.ts";
import { createReader, frame } from "../../runtime/protocol/frames.ts";
import { seededRandom } from "../support/simulated/clock.ts";
import { firmwareOf, Site } from "../support/simulated/site.ts";
import { runFirmware } from "./bare-interpreter.ts";
import { countsUp, echoAndCount } from "./models.ts";

const WORDS = [..."HANPRGSTMF01", "", "-1", "1e99", "NaN", "Infinity", "0.5", "99999", "length", "__proto__"];
const PAYLOADS = ["AAAAAAAA8H8AAAAAAAAUQA==", "////////////////", "A".repeat(90), "=", "AA"];

/** Noise, and frames that pass their check and make no sense. */
function garbage(seed, count, sealed) {
  const random = seededRandom(seed);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const some = (most, make) => Array.from({ length: Math.floor(random() * most) }, make);
  const body = () => some(9, () => pick(random() < 0.15 ? PAYLOADS : WORDS)).join();
  const kinds = [
    () => some(80, () => String.fromCharCode(random() * 256)).join(""),
    () => pick([",", "\n", "7"]).repeat(random() * 300),
    () => `${Math.floor(random() * 2 ** 32)},${body()}\n`,
    ...(sealed
      ? [() => `\n${frame(CHECKSUM, body())}`, () => `\n${frame(CHECKSUM, `${pick([..."ANPRSTH0"])},${body()}`)}`]
      : []),
  ];
  return Array.from({ length: count }, () => pick(kinds)());
}

describe("the reader of frames", () => {
  it("finds the same frames however the stream is split", () => {
    const stream = countsUp(50)
      .map((n) => frame(CHECKSUM, `${n},x`))
      .join("");
    for (let size = 1; size < 40; size++) {
      const bodies = [];
      const read = createReader(64, (check, body) => CHECKSUM.verify(check, body) && bodies.push(body));
      for (let at = 0; at < stream.length; at += size) read(stream.slice(at, at + size));
      expect(bodies).toEqual(countsUp(50).map((n) => `${n},x`));
    }
  });

  it("keeps no more of an endless line than its limit", () => {
    const lengths = [];
    const read = createReader(64, (check, body) => lengths.push(check.length + body.length));
    for (let round = 0; round < 1000; round++) read("1,3456789");
    read("\n");
    expect(Math.max(0, ...lengths)).toBeLessThan(64);
  });
});

describe.each([1, 2, 3])("fuzzing with seed %d", (seed) => {
  it("at both ends with noise loses and invents nothing", async () => {
    const site = await Site.running(echoAndCount);
    const noise = garbage(seed, 2000, false);
    const spoil = (text) => `${noise.pop() ?? ""}\n${text}`;
    site.wire.intercept = { toHost: spoil, toBoard: spoil };
    await site.pass(20);
    expect(site.values("count").slice(0, 195)).toEqual(countsUp(195));
    expect([site.values("echo"), site.states()]).toEqual([[], ["up"]]);
  });

  it.each(["toHost", "toBoard"])(
    "%s with senseless frames leaves a link that works after a reboot",
    async (direction) => {
      const site = await Site.running(echoAndCount);
      const deliver = direction === "toHost" ? site.board.transmit : (text) => site.board.receive(text);
      for (const text of garbage(seed, 3000, true)) {
        deliver(text);
        await site.pass(0.005);
      }
      await site.pass(3);
      expect(site.of("fault")).toEqual([]);
      site.board.boot();
      await site.pass(5);
      site.host.inject("command", 1234);
      await site.pass(1);
      expect(site.values("echo").at(-1)).toBe(1234);
    },
  );
});

it("a manifest with any part replaced is read or refused, with no other error", async () => {
  const manifest = JSON.stringify(parseManifest((await firmwareOf(echoAndCount))[0].manifest));
  const parts = [...manifest.matchAll(/"[^"]*"(?!:)|\d+|\[[^[\]]*\]|\{[^{}]*\}/g)];
  let refused = 0;
  for (const { index, 0: part } of parts) {
    for (const other of [
      "null",
      "-1",
      "1e9",
      '"x"',
      "[]",
      "{}",
      '{"kind":"array","length":1e9,"item":{"kind":"bool"}}',
    ]) {
      try {
        const text = manifest.slice(0, index) + other + manifest.slice(index + part.length);
        parseManifest(JSON.stringify({ deflated: deflateRawSync(text).toString("base64") }));
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
        refused++;
      }
    }
  }
  expect(refused).toBeGreaterThan(parts.length);
  expect(refused).toBeLessThan(7 * parts.length);
});

describe("on the real interpreter", { tags: "espruino-linux" }, () => {
  it.each(["serial", "wifi", "bluetooth"])(
    "fuzzing a %s board causes no fault, no garbage and no growth",
    async (transport) => {
      const [firmware] = await firmwareOf(echoAndCount, { transport, startDelay: 1e6 });
      const rounds = [1, 2, 3].map((seed) => garbage(seed, 600, true).map((text) => btoa(text)));
      const printed = await runFirmware(
        firmware,
        `${JSON.stringify(rounds)}.forEach(function (texts) {
        texts.forEach(function (text) { hear(atob(text)); });
        if (connected) connected();
        say("H,nonce");
        var memory = process.memory();
        print(JSON.stringify([memory.usage, memory.gc, written.split(",")[1]]));
      });
      say("R,999,0,1,F,0,50");
      print(JSON.stringify(written.trim().split(",").slice(1)));`,
      );
      const [first, , third, last] = printed.split("\n").map((line) => JSON.parse(line));
      expect(third).toEqual([expect.any(Number), 0, transport === "serial" ? "G" : "K"]);
      expect(third[0]).toBeLessThan(first[0] + 20);
      if (transport === "serial") expect(last).toEqual(["T", "1", ""]);
    },
  );
});
