import { describe, expect, it } from "vitest";
import { SLOTS } from "../../board/firmware/slots.ts";
import { rp2040 } from "../../board/profiles/rp2040.ts";
import { loadChipFirmware } from "../../host/boards/virtual/rp2040/firmware.ts";
import { Flash } from "../../host/boards/virtual/rp2040/flash.ts";
import { skipIdlePasses } from "../../host/boards/virtual/rp2040/idling.ts";
import { Processor } from "../../host/boards/virtual/rp2040/processor.ts";
import { plugUsb } from "../../host/boards/virtual/rp2040/usb.ts";
import { buildShare } from "../../host/build/firmware.ts";
import { BOOT_CODE, loaderScript, slotImage } from "../../host/build/image.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { partition } from "../../runtime/network/partition.ts";
import { seededRandom } from "../support/simulated/clock.ts";
import { torture } from "./models.ts";

const CUTS = Number(process.env.CUTS ?? 6);
const FLASH_START = 0x1000_0000;

/** Runs a boot until the power fails within its so-manieth operation on the bare pages. */
function runUntilCut(chip, flash, reserved, operations, random) {
  const processor = new Processor(chip);
  const { core } = processor.mcu;
  const { flash_range_erase: erase, flash_range_program: program } = chip.functions;
  const told = () => processor.watchdog.scratchData[1];
  const intercept = processor.intercept.bind(processor);
  let [restored, cut] = [0, undefined];

  /** An erasure stops part of the way. So does programming, or else it leaves bits all over that it has yet to clear. */
  function tear(isErasure) {
    const [, source, count] = core.registers;
    if (isErasure) core.registers[1] = Math.floor(random() * source);
    else if (random() < 0.5) core.registers[2] = Math.floor(random() * count);
    else
      for (let at = source; at < source + count; at++) {
        if (random() < 0.1) processor.mcu.writeUint8(at, processor.mcu.readUint8(at) | (random() * 256));
      }
  }

  processor.intercept = (address, hook) =>
    intercept(address, () => {
      const isOnPages = FLASH_START + core.registers[0] >= rp2040.flash.storageEnd - reserved;
      if ([erase.address, program.address].includes(address) && isOnPages && operations-- === 0) {
        cut = { storing: told(), isErasure: address === erase.address };
        tear(cut.isErasure);
        processor.isReset = true;
      }
      hook();
    });
  flash.connect(processor, chip);
  skipIdlePasses(processor, chip);
  plugUsb(processor, false, () => {});
  for (let nanos = 1e8; !processor.isReset && nanos < 20e9; nanos += 1e8) {
    processor.runTo(nanos, Infinity);
    restored ||= told();
  }
  return { restored, ...cut };
}

describe("an RP2040", { tags: "espruino-rp2040" }, () => {
  it(`loses only the write in progress, in ${CUTS} cuts`, { timeout: 60_000 * CUTS }, async () => {
    // `build` would refuse its pace.
    const firmware = await buildShare(partition(flatten(torture)), "board", { profile: rp2040 });
    expect(firmware.kinds.filter(({ isScript }) => !isScript).length).toBeGreaterThan(1);
    const { body, seal } = slotImage({ slot: SLOTS[0], generation: 1, port: "USB", console: null }, firmware);
    const flash = new Flash(undefined, { [BOOT_CODE]: await loaderScript(rp2040.atBoot), [SLOTS[0]]: body + seal });
    const [chip, random] = [loadChipFirmware(undefined), seededRandom(5)];
    const outcomes = { old: 0, new: 0, inErasures: 0 };
    let before;
    for (let cuts = 0; cuts <= CUTS; cuts++) {
      const boot = runUntilCut(chip, flash, firmware.reserved, Math.floor(random() * 6), random);
      expect(boot.storing).toBeGreaterThan(boot.restored);
      if (before) {
        expect([before.storing - 1, before.storing]).toContain(boot.restored);
        outcomes[boot.restored === before.storing ? "new" : "old"]++;
        if (before.isErasure) outcomes.inErasures++;
      }
      before = boot;
    }
    if (process.env.CUTS) console.log(outcomes, before);
    expect(outcomes.old).toBeGreaterThan(0);
    expect(before.restored).toBeGreaterThan(1);
  });
});
