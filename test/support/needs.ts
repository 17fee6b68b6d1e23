// What some tests need beyond Node. Such a test is tagged with the name, as in `{ tags: "tmux" }`, and is skipped where
// that is missing.
import { existsSync } from "node:fs";
import type { TestContext } from "vitest";
import { findOnPath } from "../../host/boards/virtual/on-path.ts";

/** Debian keeps it off an ordinary user's PATH. */
export const MOSQUITTO = findOnPath("mosquitto") ?? ["/usr/sbin/mosquitto"].find(existsSync);

const onPath = (name: string, what: string, path = findOnPath(name)) => ({
  name,
  description: `${name}, ${what}, is not on PATH`,
  isMet: path !== undefined,
});

export const NEEDS = [
  onPath("espruino-linux", "Espruino's interpreter"),
  onPath("espruino-arm", "Espruino's ARM firmware on an emulator"),
  onPath("espruino-rp2040", "the folder with the RP2040's firmware"),
  onPath("chromium", "the browser"),
  onPath("mosquitto", "an MQTT broker", MOSQUITTO),
  onPath("openssl", "which makes certificates"),
  onPath("python3", "which runs an adapter in the manual"),
  onPath("socat", "which makes a pty"),
  onPath("systemd-analyze", "which checks a unit"),
  onPath("tmux", "which stands in for a terminal"),
  onPath("vcd2fst", "GTKWave's reader"),
  { name: "linux", description: "this system is not Linux", isMet: process.platform === "linux" },
  { name: "posix", description: "Windows has no POSIX signals or limits", isMet: process.platform !== "win32" },
];

/** Why a test that has this tag is skipped here, if it is. */
export const lacking = (tag: string) => NEEDS.find(({ name, isMet }) => name === tag && !isMet)?.description;

/** For a need of only some cases of a test, or of only the rest of it. */
export function skipWithout(context: TestContext, tag: string) {
  if (lacking(tag)) context.skip(lacking(tag));
}
