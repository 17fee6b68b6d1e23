import type { Figures, Target, Targets } from "../figures.ts";

/** The cycles that a sample of each I2C chip takes on this emulator with release 0.1.0's firmware. */
const FIRST_RELEASE_SAMPLES = {
  SHT3x: 3_754_020,
  ADS1115: 3_631_465,
  BH1750: 4_078_409,
  MPU6050: 4_856_227,
  BME280: 5_760_859,
};

const FIXED: Targets = {
  "pipeline.cycles": { atMost: 890 },
  "greenhouseChanging.cycles": { atMost: 75_000 },
  "greenhouseSteady.cycles": { atMost: 50_000 },
  "greenhouse.blocks": { atMost: 400 },
  "loop.cycles": { atMost: 120_000 },
  "loop.hertz": { atLeast: 500 },
  "loop.lost": { atMost: 0 },
  "loopWatched.hertz": { atLeast: 500 },
  "loopWatched.uncounted": { atMost: 0 },
  loopWatchedVsAlone: { atMost: 1.25 },
};

/** For every figure whose key ends so. */
const BY_ENDING: Targets = {
  ".fit": { atLeast: 8 },
  ".furtherBytes": { atMost: 400 },
  ".keepsUp": { atLeast: 1 },
  ".stack": { atMost: 5000 },
};

/** Those that rest on adevs are left out if it was not measured. */
export function chipTargets(figures: Figures): Targets {
  const targets: Record<string, Target> = { ...FIXED };
  for (const [ending, target] of Object.entries(BY_ENDING))
    for (const key of Object.keys(figures)) if (key.endsWith(ending)) targets[key] = target;
  for (const race of ["fanOut", "inStep"]) {
    const adevs = figures[`${race}.adevs`];
    if (adevs !== undefined) targets[`${race}.cycles`] = { atMost: Math.floor(adevs / 2) };
  }
  for (const [chip, cycles] of Object.entries(FIRST_RELEASE_SAMPLES))
    targets[`${chip}.cycles`] = { atMost: Math.floor(cycles / 3) };
  return targets;
}
