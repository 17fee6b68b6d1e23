import {
  FINE_PER_DEGREE,
  fineTemperature,
  humidityOf,
  pascalsOf,
  type Trimming,
} from "../../devices/chips/bme280-compensation.ts";
import { burst, i2cPlace, joinBus } from "./chip.ts";
import { bigEndian, type Emulator } from "./emulator.ts";

/** Temperature and pressure are trimmed as in Bosch's worked example. */
const TRIMMING: Trimming = {
  words: new Int16Array([27504, 26435, -1000, 36477, -10685, 3024, 2855, 140, -7, 15500, -14600, 6000, 75 << 8]),
  packed: new Uint8Array([0x6a, 0x01, 0x00, 0x13, 0x29, 0x03, 0x1e]),
};
const SKIPPED = 0x80000;

/** A converter's successive approximation: the most counts that are not too many. */
function approximate(bits: number, isTooMany: (counts: number) => boolean): number {
  let counts = 0;
  for (let bit = 1 << (bits - 1); bit; bit >>= 1) if (!isTooMany(counts | bit)) counts |= bit;
  return counts;
}

const twentyBits = (counts: number): number[] => bigEndian(counts >> 4).concat([(counts & 15) << 4]);

function dataOf(pressure: number, temperature: number, humidity: number): number[] {
  return twentyBits(pressure).concat(twentyBits(temperature), bigEndian(humidity));
}

export const bme280: Emulator = (wiring, circuit) =>
  joinBus(i2cPlace(wiring, circuit), circuit, { celsius: 0, pascals: 0, humidity: 0 }, ({ sensed, convert }) => {
    const registers = new Uint8Array(256);
    let pointer = 0;
    registers.set(new Uint8Array(TRIMMING.words.buffer), 0x88);
    registers.set(TRIMMING.packed, 0xe1);
    registers.set(dataOf(SKIPPED, SKIPPED, SKIPPED >> 4), 0xf7);
    registers[0xd0] = 0x60;

    function measure(): void {
      const { celsius, pascals, humidity } = sensed.value;
      const warmth = approximate(20, (counts) => fineTemperature(TRIMMING, counts) > celsius * FINE_PER_DEGREE);
      const fine = fineTemperature(TRIMMING, warmth);
      const pressure = approximate(20, (counts) => pascalsOf(TRIMMING, counts, fine) < pascals);
      const moisture = approximate(16, (counts) => humidityOf(TRIMMING, counts, fine) > humidity);
      const control = registers[0xf4]!;
      const data = dataOf(
        control & 0x1c ? pressure : SKIPPED,
        control & 0xe0 ? warmth : SKIPPED,
        registers[0xf2]! & 7 ? moisture : SKIPPED >> 4,
      );
      registers.set(data, 0xf7);
      // Forced mode ends in sleep.
      if ((control & 3) !== 3) registers[0xf4] = control & ~3;
    }

    return {
      write(bytes) {
        pointer = bytes[0]!;
        for (let at = 0; at + 1 < bytes.length; at += 2) {
          registers[bytes[at]!] = bytes[at + 1]!;
          if (bytes[at] === 0xf4 && bytes[at + 1]! & 3) convert(9.3, measure);
        }
      },
      read: (count) => burst(registers, pointer, count),
    };
  });
