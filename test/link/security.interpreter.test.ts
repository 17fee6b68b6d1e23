import { coupled, f64 } from "chipdevs";
import { describe, expect, it } from "vitest";
import { BOOT_COUNT } from "../../board/firmware/slots.ts";
import { CHECKSUM } from "../../host/boards/link/seals.ts";
import { frame } from "../../runtime/protocol/frames.ts";
import { CRYPTO } from "../../host/boards/virtual/node/builtins.ts";
import { seededRandom } from "../support/simulated/clock.ts";
import { Site } from "../support/simulated/site.ts";
import { Counter, countsUp, echoAndCount } from "./models.ts";

const KEY = "0123456789abcdef".repeat(4);
const NETWORK = { address: "tcp://192.0.2.7:50000" };
const keyed = (board = {}, cipher = "aes", form = "script") => ({
  firmware: { transport: "wifi", cipher, form },
  board: { key: KEY, ...board },
  wire: NETWORK,
});
const running = () => Site.running(echoAndCount, { ...keyed(), host: { keyOf: () => KEY } });
const kindOf = (line) => line.split(",")[1];

function record(site, direction) {
  const frames = [];
  site.wire.intercept[direction] = (text) => (frames.push(text), text);
  return frames;
}

describe("a keyed link", () => {
  it.each([
    ["aes", "script", CRYPTO],
    ["aes", "machine", CRYPTO],
    ["sha1", "script", { SHA1: CRYPTO.SHA1 }],
    ["compiled", "machine", {}],
  ])("carries messages both ways on a board with %s, as %s, and never the key", async (cipher, form, hashes) => {
    const site = await Site.build(echoAndCount, keyed({ hashes }, cipher, form));
    const frames = [record(site, "toHost"), record(site, "toBoard")];
    await site.startHost({ keyOf: () => KEY });
    site.host.inject("command", 5);
    await site.pass(1.5);
    expect(site.values("echo")).toEqual([5]);
    expect(site.values("count").slice(0, 10)).toEqual(countsUp(10));
    expect(frames.flat().join() + JSON.stringify(site.events)).not.toContain(KEY.slice(0, 16));
  });

  it("finds the board's key among the others", async () => {
    const keys = { shed: "e".repeat(64), Gewächshaus: KEY };
    const model = coupled({ outputs: { out: f64 } }, ({ add, connect, outputs }) => {
      for (const on of Object.keys(keys)) connect(add(on, Counter, { on }).out, outputs.out);
    });
    const board = Object.fromEntries(Object.entries(keys).map(([node, key]) => [node, { key }]));
    const site = await Site.running(model, { ...keyed(), board, host: { keyOf: (node) => keys[node] } });
    expect(site.states()).toEqual(["up", "up"]);
  });

  it.each([
    ["another key", () => "f".repeat(64), /has a different key/],
    ["no key", () => undefined, /no key here for the board/],
  ])("is refused by a host with %s", async (_, keyOf, message) => {
    const site = await Site.build(echoAndCount, keyed());
    const [outcome] = await site.startHost({ keyOf });
    await site.pass(2);
    expect(outcome.message).toMatch(message);
    expect(site.of("output")).toEqual([]);
  });

  it("gives a host without the key nothing but an offer, and takes nothing from it", async () => {
    const site = await Site.build(echoAndCount, keyed());
    const heard = record(site, "toHost");
    site.board.connected();
    await site.pass(1);
    for (const body of ["H,nonce", "N,9999,0", "R,9999,0,1,M,0,100", "0,0,0,AAAAAAAA8H8AAAAAAAAUQA=="]) {
      site.board.receive(frame(CHECKSUM, body) + `AAAAAAAAAAAAAAAA,1,${btoa(frame(CHECKSUM, body))}\n`);
    }
    await site.pass(1);
    expect(heard.map(kindOf)).toEqual(["K"]);
    await site.startHost({ keyOf: () => KEY });
    await site.pass(1);
    expect(site.values("echo")).toEqual([]);
  });

  it("ignores records that were changed on their way, in either direction", async () => {
    const site = await running();
    let changed = 0;
    let seen = 0;
    const flip = (character) => (character === "A" ? "B" : "A");
    const tamper = (text) => (++seen % 3 === 1 && changed++ < 6 ? text.replace(/.(?=.{8}\n)/, flip) : text);
    site.wire.intercept = { toHost: tamper, toBoard: tamper };
    site.host.inject("command", 5);
    await site.pass(3);
    expect(changed).toBeGreaterThan(6);
    expect(site.values("echo")).toEqual([5]);
    expect(site.values("count").slice(0, 20)).toEqual(countsUp(20));
  });

  it("ignores a replay, in the same session and after a reboot that repeats its clock and its random numbers", async () => {
    const site = await Site.build(echoAndCount, keyed());
    const sent = record(site, "toBoard");
    await site.startHost({ keyOf: () => KEY });
    site.host.inject("command", 5);
    await site.pass(0.5);
    const recording = sent.splice(0);
    site.wire.cut.toBoard = true;
    await site.pass(0.01);
    const answers = record(site, "toHost");
    site.board.receive(recording.slice(1).join(""));
    expect(answers).toEqual([]);

    site.board.boot();
    await site.pass(0.001);
    site.board.connected();
    site.board.receive(recording.join(""));
    expect(answers.map(kindOf)).toEqual(["K"]);
  });
});

describe("a board's nonce", () => {
  it("is new after each power cut, also one that comes as its count is written", async () => {
    const site = await Site.build(echoAndCount, keyed());
    const { storage } = site.board;
    const { write } = storage;
    const offers = record(site, "toHost");
    const random = seededRandom(5);
    let cuts = 0;
    storage.write = (name, content, ...rest) => {
      if (!name.startsWith(BOOT_COUNT) || random() < 0.6) return write(name, content, ...rest);
      // Storage erases the old file, and then writes the new one's header and its bytes in order.
      const kept = Math.floor(random() * (content.length + 2)) - 1;
      if (kept < 0) storage.erase(name);
      else write(name, content.slice(0, kept).padEnd(content.length, "\xff"));
      cuts++;
      throw new Error("the power is off");
    };
    for (let boot = 0; boot < 40; boot++) {
      site.board.boot();
      await site.pass(0.001);
      site.board.connected();
      site.board.receive(frame(CHECKSUM, "H,same"));
    }
    expect(cuts).toBeGreaterThan(8);
    expect(new Set(offers).size).toBe(40 - cuts);
  });
});

describe("a board of release 0.1.0", () => {
  it("is refused with the step that upgrades it", async () => {
    const site = await Site.build(echoAndCount, keyed());
    site.wire.intercept.toHost = (offer) =>
      `1:Zm9yIGEgdGVzdC4u,G,2,${offer.trim().split(",").at(-1)},1024,0,0,7,1.5:9,1.5:9,SHA256,board\n`;
    const [outcome] = await site.startHost({ keyOf: () => KEY });
    expect(outcome.message).toMatch(/0\.1\.0, whose link is not encrypted; flash it once by cable/);
  });
});

describe("a board without a key", () => {
  it("is refused on a network", async () => {
    const site = await Site.build(echoAndCount, { wire: NETWORK });
    const [outcome] = await site.startHost();
    expect(outcome.message).toMatch(/has no key, which every network link but loopback needs/);
  });

  it.each(["tcp://127.0.0.1:7420", "tcp://[::1]:7420", "COM3"])("is taken on %s", async (address) => {
    expect((await Site.running(echoAndCount, { wire: { address } })).states()).toEqual(["up"]);
  });
});
