import { atomic, bool, coupled, f64, profile, PulseCounter, Relay, Simulation, tunable } from "chipdevs";
import { describe, expect, it } from "vitest";
import { counter, placed } from "./models.ts";

function watched(model) {
  const simulation = new Simulation(model);
  const events = [];
  simulation.onOutput((event) => events.push(event));
  const sent = (port) => events.filter((it) => it.port === port).map(({ time, value }) => [time, value]);
  return { simulation, sent, last: (port) => sent(port).at(-1)[1] };
}

describe.each(["board", "host"])("a simulated power cut of the %s", (node) => {
  const model = placed(counter(), node);

  it("keeps state as it was last stored, and is silent meanwhile", () => {
    const { simulation, sent } = watched(model);
    simulation.cutPower(node, 60_000, 24_900).run(86_000);
    expect(sent("count").slice(-2)).toEqual([
      [24_500, 24],
      [85_400, 20],
    ]);
  });

  it("keeps the settings that persist, and has them back before any start handler", () => {
    const { simulation, last } = watched(model);
    simulation.inject("unit.target", 25, 100).inject("unit.bell", true, 100).inject("unit.gain", 7, 100);
    simulation.cutPower(node, 0, 12_000).run(13_000);
    expect(["setting", "loud", "plain", "atStart"].map(last)).toEqual([25, true, 1, 10 + 25]);
  });

  it("takes no input until the last of several cuts is over", () => {
    const { simulation, sent } = watched(model);
    simulation.cutPower(node, 5000, 100).cutPower(node, 5000, 3000).inject("unit.target", 25, 6000).run(9000);
    expect(sent("setting")).toEqual([[8500, 18]]);
  });

  it("can be saved and forked in the middle", () => {
    const { simulation } = watched(model);
    const saved = JSON.stringify(simulation.cutPower(node, 5000, 12_000).run(13_000).save());
    const other = new Simulation(model).restore(JSON.parse(saved)).inject("unit.target", 25).run(19_000);
    expect(other.component("unit").state).toEqual({ count: 12, odd: false, atStart: 28 });
  });
});

describe("a simulated power cut", () => {
  it("drops an output, which then waits out its minOff", () => {
    const On = atomic({
      outputs: { on: bool },
      start: (m) => m.holdIn("on", 0),
      output: (m) => m.outputs.on.send(true),
    });
    const { simulation, sent } = watched(
      coupled({ outputs: { coil: bool, switched: bool } }, ({ add, connect, outputs }) => {
        const relay = add("relay", Relay, { on: "board", pin: "D1", minOff: 300 });
        const Probe = atomic({
          inputs: { in: bool },
          outputs: { out: bool },
          state: { level: false },
          external: (m) => ((m.state.level = m.inputs.in.last), m.holdIn("telling", 0)),
          output: (m) => m.outputs.out.send(m.state.level),
        });
        const probe = add("probe", Probe, { on: "world" });
        connect(add("on", On, { on: "board" }).on, relay.on);
        connect(relay.driven, probe.in);
        connect(probe.out, outputs.coil);
        connect(relay.switched, outputs.switched);
      }),
    );
    simulation.cutPower("board", 10, 1000).run();
    expect(sent("coil").join(" ")).toBe("300,true 1000,false 1310,true");
    expect(sent("switched")).toEqual(sent("coil"));
  });

  it("leaves a pulse total with what was stored, and counts on from there", () => {
    const { simulation, sent } = watched(
      coupled({ outputs: { litres: f64 } }, ({ add, connect, outputs }) => {
        const options = { pin: "D1", persist: 5000, simulate: (time) => time / 100, calibrate: (count) => count / 10 };
        connect(add("meter", PulseCounter, { on: "board", ...options }).count, outputs.litres);
      }),
    );
    simulation.cutPower("board", 3000, 7000).run(12_000);
    expect(sent("litres").slice(-4).join(" ")).toBe("7000,7 10000,5 11000,6 12000,7");
  });

  it("leaves a profile where it was stored", () => {
    const { simulation, sent } = watched(placed(profile(0, [{ to: 100, over: 6_000_000 }]), "board"));
    simulation.cutPower("board", 1_000_000, 1_500_000).run(2_500_000);
    expect(sent("out").at(-1)).toEqual([2_500_000, 20]);
  });

  it("names what is wrong with it", () => {
    const simulation = new Simulation(placed(counter(), "board")).run(10);
    expect(() => simulation.cutPower("bored")).toThrow('the model has no node "bored"; it has board');
    expect(() => simulation.cutPower("board", -1)).toThrow('"duration" must be 0 or more');
    expect(() => simulation.cutPower("board", 1, 5)).toThrow("cannot cut the power at 5 ms");
  });
});

describe("persist", () => {
  it.each([
    [{ fields: ["cont"], every: 1000 }, '"cont" cannot persist, because the state has no such field'],
    [{ fields: ["name"], every: 1000 }, '"name" cannot persist, because it does not start as a number or a boolean'],
    [{ fields: ["count"] }, '"persist.every" must be from 1000 to 86400000'],
    [["count"], "persist must be such as { fields"],
  ])("refuses %j", (persist, message) => {
    expect(() => new Simulation(atomic({ state: { count: 0, name: "" }, persist }))).toThrow(message);
  });

  it("is not taken misspelt", () => {
    expect(() => tunable(1, { min: 0, max: 2, persistent: true })).toThrow("persistent");
  });
});
