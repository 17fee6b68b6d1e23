import { readdirSync, readFileSync } from "node:fs";
import type { Case } from "./model.ts";

const folder = new URL("cases/", import.meta.url);

export const readJson = (name: string) => JSON.parse(readFileSync(new URL(name, folder), "utf8"));

export const cases = readdirSync(folder)
  .filter((name) => name.startsWith("case-"))
  .map((name): [string, Case] => [name, readJson(name)]);
