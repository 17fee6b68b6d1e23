// A board's share of a model, compiled for lock-step.
import { createHash } from "node:crypto";
import { crc32 } from "node:zlib";
import type { UserError } from "../../../runtime/errors.ts";
import { f64 } from "../../../runtime/model/port-types.ts";
import { pathOf } from "../../../runtime/network/network.ts";
import { toMilliseconds } from "../../../runtime/time.ts";
import { bundleInBackground } from "../../build/background-bundler.ts";
import type { GeneratedModule, Script } from "../../build/bundle.ts";
import { Codecs } from "../../build/codecs.ts";
import { checkSize } from "../../build/firmware.ts";
import { compileProgram } from "../../build/program/index.ts";
import { readFault } from "../../boards/link/reports.ts";
import { packageFile } from "../../support/package-files.ts";
import { errorOf } from "./reports.ts";
import type { LockStepShare } from "./split.ts";

export interface LockStepFirmware extends Script {
  readonly manifest: string;
  /** What a board that runs it says in its greeting. */
  readonly id: number;
  readonly readReport: (report: string) => UserError;
}

export async function buildLockStep(share: LockStepShare, roughTrigonometry: boolean): Promise<LockStepFirmware> {
  const { node, network } = share;
  [...network.inlets, ...network.outlets].forEach(checkSize);
  const script = await bundleInBackground({
    entry: packageFile("board/firmware/lock-step/main.ts"),
    modules: {
      "chipdevs:stepped": steppedModule(share),
      "chipdevs:settings": { code: "export const HAS_TELNET = true;" },
    },
    roughTrigonometry,
  });
  // Two nodes may have the same code, and must still not be taken for each other.
  const manifest = createHash("sha256").update(`${node}\n${script.code}`).digest("base64url");

  function readReport(report: string): UserError {
    const { message, path, location, time = 0 } = readFault(report, { atoms: network.atoms.map(pathOf) }, script);
    return errorOf(node, { problem: message, path, time: toMilliseconds(time), location });
  }

  return { ...script, manifest, id: crc32(manifest), readReport };
}

function steppedModule({ network, routes }: LockStepShare): GeneratedModule {
  const codecs = new Codecs([f64, ...[...network.inlets, ...network.outlets].map(({ type }) => type)]);

  function outlet(channel: number, value: string, time: string): string {
    const { sender, reach } = routes[channel]!;
    const { fill, payload } = codecs.encoder(sender.type, value, time);
    return `${fill} sent.text += ",${channel}," + ${payload}; ${reach ? `sent.reach |= ${reach};` : ""}`;
  }

  const decoders = network.inlets.map(({ type }) => `() => ${codecs.decoder(type)}`);
  const number = codecs.encoder(f64, "value", "0");
  // The preamble comes first, so it must already hold whatever the outlets will use.
  routes.forEach((_, channel) => outlet(channel, "", ""));
  const preamble = `${codecs.declarations()}
    export const sent = { text: "", reach: 0 };
    export const decoders = [${decoders.join(", ")}];
    export function encodeNumber(value) { ${number.fill} return ${number.payload}; }`;
  return compileProgram(network, { preamble, outlet, lockStep: true });
}
