// The back end for ARM: from the intermediate form to position-independent ARMv6-M code, made as small as it can be.

import type { Data, MachineCode, Program } from "../ir.ts";
import { dataSection, Label, labelItem, type Section } from "./code.ts";
import { Signatures } from "./generate/convention.ts";
import { generate } from "./generate/index.ts";
import { prepare } from "./generate/prepare.ts";
import { forgetConstants } from "./graph.ts";
import { initialiser } from "./initial.ts";
import { enter, ENTRY_FRAME, entryStub } from "./library/entry.ts";
import { Library } from "./library/index.ts";
import { computeRareLiterals } from "./link/constants.ts";
import { link } from "./link/index.ts";
import { outline } from "./link/outline.ts";
import { stackMeter } from "./link/stack.ts";
import { optimise } from "./optimise/index.ts";
import { ANCHORS, CONSTANTS, Places } from "./places.ts";

export function compileToThumb(program: Program): MachineCode {
  forgetConstants();
  const { roots, procedures, use } = optimise(program);
  const innermost: Data = { name: "innermost entry", size: 4 };
  const places = new Places(procedures, [...program.shared, innermost]);
  const library = new Library();
  const signatures = new Signatures(library);
  const sections = new Map(
    procedures.map((procedure) => {
      prepare(procedure, places, use);
      return [procedure, generate(procedure, signatures)];
    }),
  );

  const [initialise, packed] = initialiser(places, library);
  const starts = new Map([...roots].map(([routine, root]) => [routine, signatures.ofProcedures.get(root)!.label!]));
  sections.get(roots.get(program.uncaught)!)!.items.unshift(labelItem(library.label("uncaught")));
  const entries = [...new Set([program.setup, ...program.entries])].map((routine) => {
    const stub = library.section("", entryStub(routine === program.setup && !!initialise)).items.slice(1);
    const label = new Label();
    return { routine, label, items: [labelItem(label), ...stub] };
  });
  const compiled = outline([...sections.values()]);
  computeRareLiterals(compiled);
  for (const { routine, items } of entries) sections.get(roots.get(routine)!)!.items.unshift(...items);

  const code = [
    ...compiled,
    ...library.sections(),
    library.section("enter", enter(setAnchors(), places.inBlock.get(innermost)!)),
    ...(initialise ? [initialise] : []),
  ];
  const { bytes, spans } = link(code, [...constants(places, library), ...(packed ? [packed] : [])]);

  const measure = stackMeter(code, [library.label("throw"), library.label("abandon")]);
  const stack = entries.map(({ routine }) => {
    const uses = [routine, program.uncaught].map((each) => measure(starts.get(each)!));
    const deepest = ENTRY_FRAME + Math.max(...uses.map((each) => each.deepest));
    return [routine, { deepest, atCallOut: Math.max(0, ...uses.map((each) => ENTRY_FRAME + each.atCallOut)) }] as const;
  });
  return {
    bytes,
    blockBytes: places.blockBytes,
    entries: new Map(entries.map(({ routine, label }) => [routine, label.address])),
    places: places.inBlock,
    spans,
    stack: new Map(stack),
  };
}

function setAnchors(): string {
  const lines = ANCHORS.slice(1).map(({ register, address }, index) => {
    const step = address.value - ANCHORS[index]!.address.value;
    return `${"adds r4, #128 \n".repeat(step / 128)} mov r${register}, r4`;
  });
  return ["movs r4, r7", ...lines].join("\n");
}

function constants({ inConstants }: Places, library: Library): Section[] {
  const pieces = [...inConstants.keys()].map(({ name, size, initial = [], owner }) => {
    const bytes = new Uint8Array(size);
    bytes.set(initial);
    return dataSection(name, new Label(), bytes, owner);
  });
  return [{ name: CONSTANTS.name, items: [labelItem(library.label("constants"))] }, ...pieces];
}
