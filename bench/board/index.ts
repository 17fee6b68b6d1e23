import type { Figures } from "../figures.ts";
import { measureGreenhouse } from "./greenhouse.ts";
import type { Interpreter } from "./interpreter.ts";
import { measureMachines } from "./machines.ts";
import { measureScheduling } from "./scheduling.ts";

export async function measureBoard(interpreter: Interpreter): Promise<Figures> {
  return {
    ...(await measureScheduling(interpreter)),
    ...(await measureGreenhouse(interpreter)),
    ...(await measureMachines(interpreter)),
  };
}
