import type { EncodedSourceMap } from "@jridgewell/trace-mapping";
import type { Program } from "estree";
import { minify_sync as terser, type CompressOptions, type MinifyOptions } from "terser";
import type { Span } from "../../machine/ir.ts";
import type { Mention } from "../mentions.ts";
import { rewrite, type Path } from "../tree.ts";
import { checkScript } from "./allow-list.ts";
import { abridge } from "./brevity.ts";
import { Census, isInOwnFile, isPackages } from "./census.ts";
import { hoistDeclarations } from "./hoisting.ts";
import { inlineFunctions } from "./inlining.ts";
import { Rarity } from "./rare.ts";
import { repair } from "./repairs.ts";
import { globalNames, shortName } from "./short-names.ts";
import { aliasBuiltIns, tune } from "./tuning.ts";

/** A plain script, and the map from it to the sources. */
export interface Script {
  readonly code: string;
  readonly map: EncodedSourceMap;
  /** Thumb code, whose address the script finds in `chipdevs.machine`. */
  readonly machine?: Uint8Array | undefined;
  /** Both come with machine code. */
  readonly layout?: MachineLayout | undefined;
  readonly mentions?: readonly Mention[] | undefined;
}

/** What the machine code is made of. An owner is the place of a kind's first atom. */
export interface MachineLayout {
  readonly blockBytes: number;
  /** What it takes beside the block when a host asks for it. */
  readonly requestedBytes: number;
  readonly spans: readonly Span[];
  /** Bytes of the block, by owner. */
  readonly ram: Readonly<Record<string, number>>;
  readonly entries: readonly MachineEntry[];
  /** The kinds that are left as script, each by its first atom, and the line that made it so. */
  readonly scripted: readonly { atom: number; file: string; line: number; reason: string }[];
}

/** A function of machine code that script can call. */
export interface MachineEntry {
  readonly offset: number;
  /** The most stack that it takes itself, and the most that is in use when it calls Espruino. */
  readonly deepest: number;
  readonly atCallOut: number;
  /** The statements of script that it may run, counted from 1. */
  readonly sites: readonly number[];
  /** The handles of the functions that it calls directly. */
  readonly callees: readonly number[];
}

const COMPRESS: CompressOptions = {
  defaults: false,
  dead_code: true,
  evaluate: true,
  join_vars: true,
  reduce_vars: true,
  side_effects: true,
  unused: true,
};

/** Terser takes and gives ESTree, which its declared types leave out. */
function run(program: Program, options: MinifyOptions): Script & { ast: Program } {
  const parse = { spidermonkey: true } as MinifyOptions["parse"];
  return terser(program as unknown as string, { ...options, parse, toplevel: true }) as Script & { ast: Program };
}

/** Compresses a lowered program, mends what Espruino would misread, shortens its names, and checks the result. */
export function minifyProgram(
  program: Program,
  kept: readonly string[],
  isFirmware: boolean,
  hasMachineCode: boolean,
): Script {
  const { ast } = run(program, {
    compress: { ...COMPRESS, top_retain: [...kept] },
    mangle: false,
    format: { spidermonkey: true, code: false } as MinifyOptions["format"],
  });
  const census = new Census(ast);
  const rarity = new Rarity(ast, census, kept);
  inlineFunctions(ast, census, rarity, kept);
  // Beside machine code, none of the package's own script runs often.
  const isRare = (path: Path): boolean =>
    (hasMachineCode && isInOwnFile(path.node)) || (isPackages(path.node) && rarity.covers(path));
  abridge(ast, isRare);
  rewrite(ast, (node, path) => repair(node, path) ?? tune(node, path, isRare));
  hoistDeclarations(ast, aliasBuiltIns(ast, isFirmware, hasMachineCode ? ({ node }) => isPackages(node) : isRare));
  const props = Object.fromEntries([...globalNames(ast, kept)].map(([name, short]) => [`$${name}`, short]));
  const { code, map } = run(ast, {
    compress: false,
    nameCache: { vars: { props } },
    mangle: { eval: true, reserved: [...kept], nth_identifier: { get: shortName } },
    format: { ascii_only: true, keep_numbers: true, inline_script: false, wrap_func_args: false },
    sourceMap: { asObject: true },
  });
  checkScript(code, map);
  return { code, map };
}
