import { AnalogSensor, coupled, f64 } from "chipdevs";
import { describe, expect, test, vi } from "vitest";
import { runOnChip } from "./support.ts";

// The emulator takes several times as long on a busy computer.
vi.setConfig({ testTimeout: 300_000 });

const CYCLES_PER_SECOND = 125e6;

const sampling = coupled({ outputs: { reading: f64 } }, ({ add, connect, outputs }) => {
  connect(add("sensor", AnalogSensor, { on: "board", pin: "D26", every: 200 }).value, outputs.reading);
});

async function start(context) {
  const run = await runOnChip(sampling);
  context.onTestFinished(run.board.close);
  return { ...run, processor: run.board.processor() };
}

describe("machine code on an RP2040", { tags: "espruino-rp2040" }, () => {
  test("feeds the watchdog and keeps the time from its one timer, however long its steps take", async (context) => {
    const { clock, board, processor } = await start(context);
    const { adc } = processor.mcu;
    const { onADCRead } = adc;
    adc.onADCRead = (channel) => {
      processor.spend(CYCLES_PER_SECOND / 2);
      onADCRead(channel);
    };
    await clock.pass(12);
    expect(board.processor()).toBe(processor);
    const seconds = processor.clock.nanos / 1e9;
    expect(Math.abs(processor.watchdog.scratchData[0] - seconds)).toBeLessThan(2);
  });

  test("sends a frame in a few USB packets", async (context) => {
    const { clock, processor, valuesAt } = await start(context);
    const usb = processor.mcu.usbCtrl;
    const { onEndpointWrite } = usb;
    let [packets, frames] = [0, 0];
    usb.onEndpointWrite = (endpoint, bytes) => {
      packets++;
      if (bytes.includes("\n".charCodeAt(0))) frames++;
      onEndpointWrite(endpoint, bytes);
    };
    await clock.pass(1);
    expect(valuesAt("reading").length).toBeGreaterThan(3);
    expect(packets / frames).toBeLessThan(4);
  });
});
