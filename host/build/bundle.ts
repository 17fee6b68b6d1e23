import { refuseUnsupported } from "./language/guards/refusals.ts";
import { mentionsInSource } from "./language/mentions.ts";
import { compileMachine, type MachineOptions } from "./machine/index.ts";
import { translate, type TranslationOptions } from "./language/index.ts";
import { linkModules, type GeneratedModules } from "./language/modules.ts";
import type { Script } from "./language/output/minifier.ts";

export { BuildError } from "./language/build-error.ts";
export type { GeneratedModule } from "./language/modules.ts";
export type { Script };

export interface BundleOptions extends Omit<TranslationOptions, "kept" | "hasMachineCode"> {
  /** An absolute path, or a key of `modules`. */
  readonly entry: string;
  /** By import specifier. */
  readonly modules?: GeneratedModules;
  /** Makes machine code of the "native" functions. */
  readonly machine?: MachineOptions | undefined;
}

/** Builds one plain script for Espruino. The entry runs for its effects: what it only exports is dropped. */
export async function bundle({ entry, modules = {}, machine, ...options }: BundleOptions): Promise<Script> {
  const program = await linkModules(entry, modules);
  if (!machine) return translate(program, options);
  refuseUnsupported(program);
  const mentions = mentionsInSource(program);
  const compiled = await compileMachine(program, machine);
  return { ...(await translate(program, { ...options, hasMachineCode: true })), ...compiled, mentions };
}
