import { createHmac } from "node:crypto";
import { describe, expect, it } from "vitest";
import { ESCAPE, UPDATE_MARK } from "../../board/firmware/slots.ts";
import { update } from "../../host/boards/flash/index.ts";
import { signedRemote } from "../../host/boards/flash/signed-remote.ts";
import { listen, type Connection } from "../../host/boards/transport/index.ts";
import { formatTcp, parseTcp } from "../../host/support/text/addresses.ts";
import { hear } from "../../host/boards/transport/probe.ts";
import { spawnVirtualBoard } from "../../host/boards/virtual/index.ts";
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
  withConnection,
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

    async function provisioned(context) {
      const board = await heaterBoard(context, { interpreter, network: WIFI });
      const network = { ...WIFI, ...parseTcp(String(await freePort())), key: KEY };
      await flashHeater(board.address, "old", { ...(await wireless("old")), wifi: network });
      const address = formatTcp(network.host, network.port);

      async function answer<Result>(use: (connection: Connection) => Promise<Result>) {
        let answered;
        const calling = new Promise<Connection>((resolve) => (answered = resolve));
        const listener = await listen(address, answered);
        return calling.then(use).finally(listener.close);
      }

      const status = () => answer((connection) => ask(connection, "hello", /hello (\S+ (?:running|faulted).*)\n/));
      const updateTo = async (name: string, options = {}) =>
        update({ ...(await wireless(name)), wifi: network, greeted: greetedBy(name), ...options });
      return { ...board, network, dialled: address, answer, status, updateTo };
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
      const sent = await board.answer(async (connection) => {
        const remote = await signedRemote(connection, KEY);
        const holds = (text) => `(require("Storage").read(chipdevs.slot)+" ").indexOf("${text}")>=0`;
        return remote.evaluate(`[${["third", KEY, "pa$$"].map(holds)}]`);
      });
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
      const remotely = (expression: string) =>
        board.answer(async (connection) => (await signedRemote(connection, KEY)).evaluate(expression));
      await remotely(leaveFree(1000));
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
        const send = async (line: string) => {
          connection.write(`${UPDATE_MARK}${line}\n`);
          return /([-\d.,]+)\n/.exec(await hear(connection, /,[\d.]+\n/, 60_000))[1];
        };
        const signed = (key, challenge, code) =>
          `${createHmac("sha1", key).update(`${UPDATE_MARK}${challenge} ${code}`).digest("base64")} ${code}`;
        await send(signed(KEY, "", "chipdevs.halt()"));
        await send(ESCAPE.slice(1, -1));
        await send(signed("f".repeat(64), await send(""), "chipdevs.halt()"));
        await send(signed(KEY, await send(""), "0").replace(/0$/, "chipdevs.halt()"));
        const count = signed(KEY, await send(""), "chipdevs.runs=(chipdevs.runs||0)+1");
        await send(count);
        await send(count);
        connection.write(`${UPDATE_MARK}${"x".repeat(5000)}`);
        expect(await ask(connection, "hello", /hello (.*)\n/)).toBe("old running");
        expect(await (await signedRemote(connection, KEY)).evaluate("chipdevs.runs")).toBe(1);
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

    test("as an ESP32, outlasts a dial that blocks, runs between dials, and leaves no callback", async (context) => {
      const esp32 = `global.ESP32={};var said=[],enable=E.enableWatchdog,net=require("net"),dials=0,ended;
        E.enableWatchdog=function(seconds,automatic){said.push(seconds);enable(seconds,automatic)};
        require("Wifi").connect=function(ssid,options,done){said.push(typeof done)};
        net.connect=function(){
          if(dials++)return said.push(getTime()-ended>1.9?"rested":"at once");
          for(ended=getTime()+2.5;getTime()<ended;);
        };
        setInterval(function(){USB.write("\\nsaid "+said.join()+"\\n")},100);
        require("Storage").write(chipdevs.slot+".net",${JSON.stringify({ key: KEY })});`;
      const { code, manifest } = await wireless("one");
      const program = { code: esp32 + code, manifest };
      const board = await heaterBoard(context, { interpreter, program }, spawnVirtualBoard);
      const said = await withConnection(board.address, (connection) =>
        ask(connection, "", /said (.*(?:rested|once),5)/),
      );
      expect(said).toBe("5,undefined,60,5,60,rested,5");
    });

    test("can still be flashed by cable", async (context) => {
      const board = await provisioned(context);
      await flashHeater(board.address, "wired");
      expect(await statusAt(board.address)).toBe("wired running");
    });
  });
});
