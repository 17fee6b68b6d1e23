import type * as ES from "estree";
import { packageFile } from "../../support/package-files.ts";
import { linkModules } from "../language/modules.ts";
import { analyzeScopes } from "../language/names.ts";

/** board/machine as one tree. No variable of a program has one of its names. */
export interface Library {
  readonly program: ES.Program;
  /** The variable that holds each export. */
  readonly variables: ReadonlyMap<string, string>;
}

let linked: Promise<Library> | undefined;

/** Every build shares it, so none may change it. */
export function linkLibrary(): Promise<Library> {
  return (linked ??= link());
}

async function link(): Promise<Library> {
  const code = `export * from ${JSON.stringify(packageFile("board/machine/index.ts"))}`;
  const program = await linkModules("library", { library: { code } }, true);
  const { specifiers } = program.body.at(-1) as ES.ExportNamedDeclaration;
  const exported = specifiers.map((specifier) => (specifier.exported as ES.Identifier).name);
  for (const { name, identifiers, references } of analyzeScopes(program).scopes.flatMap((scope) => scope.variables))
    for (const use of [...identifiers, ...references.map(({ identifier }) => identifier)])
      use.name = `$machine$${name}`;
  program.body.pop();
  return {
    program,
    variables: new Map(specifiers.map(({ local }, index) => [exported[index]!, (local as ES.Identifier).name])),
  };
}
