import type { Figures } from "../figures.ts";
import { ARM, LINUX } from "./interpreter.ts";
import { measureScheduling } from "./scheduling.ts";

export async function measureBoard(): Promise<Figures> {
  return { ...(await measureScheduling(LINUX)) };
}

export async function measureArm(): Promise<Figures> {
  return { ...(await measureScheduling(ARM)) };
}
