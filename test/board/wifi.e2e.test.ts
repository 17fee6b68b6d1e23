import { describe, expect, it } from "vitest";
import { ESCAPE, UPDATE_MARK } from "../../board/firmware/slots.ts";
import { update } from "../../host/boards/flash/index.ts";
import { remoteThrough } from "../../host/boards/flash/tunnel-remote.ts";
import { openTunnel } from "../../host/boards/link/tunnel.ts";
import { listen, listenForBoards, type Connection } from "../../host/boards/transport/index.ts";
import { formatTcp, parseTcp } from "../../host/support/text/addresses.ts";
import {
  ask,
  flashHeater,
  freePort,
  greetedBy,
  heater,
  heaterBoard,
  leaveFree,
  PATIENTLY,
  statusAt,
} from "../support/boards.ts";
import { onEachInterpreter } from "../support/interpreters.ts";
import { INCREMENT } from "./thumb.ts";

const WIFI = { ssid: 'Café "Zoë"', password: "pa$$ \\ wörd\n" };
const KEY = "0123456789abcdef".repeat(4);
const wireless = (name: string) => heater(name, { entry: "wireless" });

describe.concurrent("a Wi-Fi board", () => {
  it("is not given an IPv6 address to dial", async () => {
    const wifi = { host: "::1", port: 7420, key: KEY };
    await expect(update({ code: "", wifi, greeted: greetedBy("") })).rejects.toThrow("only IPv4");
  });

  onEachInterpreter((interpreter) => {
    const test = it.concurrent;

    async function provisioned(context, options = {}) {
      const board = await heaterBoard(context, { interpreter, network: WIFI, ...options });
      const network = { ...WIFI, ...parseTcp(String(await freePort())), key: KEY };
      await flashHeater(board.address, "old", { ...(await wireless("old")), wifi: network });
      const address = formatTcp(network.host, network.port);

      async function answer<Result>(use: (connection: Connection) => Promise<Result>) {
        let answered;
        const calling = new Promise<Connection>((resolve) => (answered = resolve));
        const listener = await listenForBoards(address, answered);
        return calling.then(use).finally(listener.close);
      }

      const inPrivate = (use) => answer((connection) => openTunnel(connection, KEY).then(use));
      const status = () => inPrivate((tunnel) => ask(tunnel, "hello", /hello (\S+ (?:running|faulted).*)\n/));
      const evaluate = (expression: string) => inPrivate((tunnel) => remoteThrough(tunnel).evaluate(expression));
      const updateTo = async (name: string, options = {}) =>
        update({ ...(await wireless(name)), wifi: network, greeted: greetedBy(name), ...options });
      return { ...board, network, dialled: address, answer, status, evaluate, updateTo };
    }

    test("dials again after a hang-up and after a power cycle, and keeps heating meanwhile", async (context) => {
      const board = await provisioned(context);
      expect(await board.status()).toBe("old running");
      expect(board.levels.slice(board.levels.indexOf(true))).toEqual([true]);
      await board.powerCycle();
      expect(await board.status()).toBe("old running");
    });

    test("waits longer each time that it is hung up on", async (context) => {
      const board = await provisioned(context);
      const calls = [];
      const listener = await listen(board.dialled, (connection) => {
        calls.push(performance.now());
        void connection.close();
      });
      context.onTestFinished(listener.close);
      await context.expect.poll(() => calls.length, PATIENTLY).toBe(3);
      expect(calls[2] - calls[0]).toBeGreaterThan(4000);
    });

    test("gives up on a silent connection", async (context) => {
      const board = await provisioned(context);
      await board.answer(async (connection) => {
        connection.onData(() => {});
        await connection.closed;
      });
      expect(await board.status()).toBe("old running");
    });

    test("is updated over the network, for good, with no secret in what is sent", async (context) => {
      const board = await provisioned(context);
      await board.updateTo("second");
      await board.updateTo("third");
      await board.powerCycle();
      expect(await board.status()).toBe("third running");
      const holds = (text) => `(require("Storage").read(chipdevs.slot)+" ").indexOf("${text}")>=0`;
      const sent = await board.evaluate(`[${["on request", KEY, "pa$$"].map(holds)}]`);
      expect(sent).toEqual([true, false, false]);
    });

    test("runs an update's machine code, on trial and after a power cut", async (context) => {
      if (interpreter !== "node") return context.skip("the Linux interpreter has no ARM core");
      const board = await provisioned(context);
      const check = 'if(E.nativeCall(chipdevs.machine|1,"int(int)")(E.getAddressOf(new Uint32Array(9),1))!=1)throw 0;';
      await board.updateTo("second", { code: check + (await wireless("second")).code, machine: INCREMENT });
      await board.powerCycle();
      expect(await board.status()).toBe("second running");
    });

    test("restarts to compact Storage before an update would", async (context) => {
      if (interpreter === "node") return context.skip("the Storage that Node imitates has no trash");
      const board = await provisioned(context);
      await board.evaluate(leaveFree(1000));
      const boots = () => board.levels.filter((level) => level === null).length;
      const before = boots();
      await board.updateTo("second");
      expect(boots() - before).toBe(2);
      expect(await board.status()).toBe("second running");
    });

    test("goes back when an update has a fault", async (context) => {
      const board = await provisioned(context);
      await expect(board.updateTo("throws")).rejects.toThrow(/thrown on request.*goes back/);
      expect(await board.status()).toBe("old running");
    });

    test("goes back by itself when an update never dials", async (context) => {
      const board = await provisioned(context);
      await expect(board.updateTo("mute", { code: "throw 1", greetingTimeout: 1000 })).rejects.toThrow(/did not greet/);
      expect(await board.status()).toBe("old running");
    });

    test("runs nothing for a peer without its key, nor anything twice", async (context) => {
      const board = await provisioned(context);
      await board.heaterIs(true);
      await board.answer(async (connection) => {
        const halt = `${UPDATE_MARK}chipdevs.halt()\n`;
        connection.write(halt + ESCAPE);
        await expect(openTunnel(connection, "f".repeat(64))).rejects.toThrow("has a different key");
        connection.write(halt);
        const records = [];
        const write = (text) => (records.push(text), connection.write(text));
        const tunnel = await openTunnel({ ...connection, write }, KEY);
        const remote = remoteThrough(tunnel);
        await remote.evaluate("chipdevs.runs=(chipdevs.runs||0)+1");
        connection.write(`${records.at(-1)}${"x".repeat(5000)}\n`);
        expect(await ask(tunnel, "hello", /hello (.*)\n/)).toBe("old running");
        expect(await remote.evaluate("chipdevs.runs")).toBe(1);
      });
      expect(board.levels.slice(board.levels.indexOf(true))).toEqual([true]);
    });

    test("keeps its old settings when new ones cannot join", async (context) => {
      const board = await provisioned(context);
      const wifi = { ...board.network, password: "mistyped" };
      const flashing = flashHeater(board.address, "new", { ...(await wireless("new")), wifi, greetingTimeout: 500 });
      await expect(flashing).rejects.toThrow(/no board dialled.*password.*previous program is running/);
      expect(await board.status()).toBe("old running");
    });

    test("as an ESP32, is flashed, knocks, dials and is updated", async (context) => {
      const board = await provisioned(context, { isEsp32: true });
      await board.updateTo("second");
      expect(await board.status()).toBe("second running");
    });

    test("can still be flashed by cable", async (context) => {
      const board = await provisioned(context);
      await flashHeater(board.address, "wired");
      expect(await statusAt(board.address)).toBe("wired running");
    });
  });
});
