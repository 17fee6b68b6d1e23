// Reads one module: its syntax, its variables, and what it imports and exports.
import { readFileSync } from "node:fs";
import { normalize } from "node:path";
import { originalPositionFor, TraceMap, type EncodedSourceMap, type SourceMapInput } from "@jridgewell/trace-mapping";
import type { TransformFailure } from "esbuild";
import type { ScopeManager } from "eslint-scope";
import type * as ES from "estree";
import { BuildError } from "../build-error.ts";
import { analyzeScopes } from "../names.ts";
import { copyOf, declaration, identifier, namesIn, parseProgram, walk } from "../tree.ts";
import { isOwnFile, originAt, type Origin } from "./origins.ts";
import { storedTree, storeTree, type StoredTrees } from "./stored-trees.ts";

/** A modern ES module: a tree whose nodes have their origins, or a text and the map from it to the user's TypeScript. */
export type GeneratedModule =
  { readonly program: ES.Program } | { readonly code: string; readonly map?: EncodedSourceMap | undefined };

/** A name that another module exports. "*" is all of them, as an object. */
export interface Import {
  readonly from: string;
  readonly name: string;
}

export type Variable = NonNullable<ReturnType<ScopeManager["scopes"][number]["set"]["get"]>>;

export interface Source {
  readonly id: string;
  /** Without its imports and exports. A link renames the variables, and then copies what it needs. */
  readonly statements: readonly ES.Statement[];
  readonly topLevel: ReadonlyMap<string, Variable>;
  readonly locals: readonly Variable[];
  readonly globals: readonly string[];
  /** By the name that each has here. */
  readonly imports: ReadonlyMap<string, Import>;
  /** A variable's name here, or what is only passed on. */
  readonly exports: ReadonlyMap<string, string | Import>;
  /** The modules whose exports are all passed on. */
  readonly passesOn: readonly string[];
  readonly dependencies: readonly string[];
}

/** The package's own files do not change while it runs. */
const ownFiles = new Map<string, Promise<Source>>();

let storedTrees: StoredTrees = {};

export function useStoredTrees(trees: StoredTrees): void {
  storedTrees = trees;
}

/** The trees of these files of the package. */
export async function treesToStore(files: readonly string[]): Promise<StoredTrees> {
  const trees: StoredTrees = {};
  for (const file of files) {
    const text = readFileSync(file, "utf8");
    storeTree(trees, file, text, await parseTypeScript(file, text));
  }
  return trees;
}

export function readSourceFile(file: string): Promise<Source> {
  const source = ownFiles.get(file) ?? readFile(file);
  if (isOwnFile(file)) ownFiles.set(file, source);
  return source;
}

async function readFile(file: string): Promise<Source> {
  const text = readFileSync(file, "utf8");
  return sourceOf(file, storedTree(storedTrees, file, text) ?? (await parseTypeScript(file, text)));
}

export function readSource(id: string, module: GeneratedModule): Source {
  return sourceOf(id, "program" in module ? copyOf(module.program) : parseModule(id, module.code, module.map));
}

function sourceOf(id: string, program: ES.Program): Source {
  const imports = new Map<string, Import>();
  const exports = new Map<string, string | Import>();
  const passesOn: string[] = [];
  const dependencies = program.body.flatMap((item) =>
    "source" in item && item.source ? String(item.source.value) : [],
  );

  function take(item: ES.Program["body"][number]): ES.Statement[] {
    const from = "source" in item && item.source ? String(item.source.value) : "";
    switch (item.type) {
      case "ImportDeclaration":
        for (const it of item.specifiers) imports.set(it.local.name, { from, name: importedName(it) });
        return [];
      case "ExportAllDeclaration":
        if (item.exported) exports.set(nameOf(item.exported), { from, name: "*" });
        else passesOn.push(from);
        return [];
      case "ExportNamedDeclaration":
        for (const { local, exported } of item.specifiers)
          exports.set(nameOf(exported), from ? { from, name: nameOf(local) } : nameOf(local));
        for (const name of declaredBy(item.declaration)) exports.set(name, name);
        return item.declaration ? [item.declaration] : [];
      case "ExportDefaultDeclaration":
        exports.set("default", declaredBy(item.declaration as ES.Node)[0]!);
        return [item.declaration as ES.Statement];
      default:
        return [item];
    }
  }

  program.body.forEach(nameDefault);
  const statements = program.body.flatMap(take);
  const declared = program.body.filter(({ type }) => type === "ImportDeclaration");
  const { globalScope, scopes } = analyzeScopes({ ...program, body: [...declared, ...statements] });
  const [, moduleScope, ...inner] = scopes;
  return {
    id,
    statements,
    topLevel: moduleScope!.set,
    locals: inner.flatMap(({ variables }) => variables),
    globals: globalScope.through.map((use) => use.identifier.name),
    imports,
    exports,
    passesOn,
    dependencies,
  };
}

/** Makes what is exported by default a declaration. */
function nameDefault(item: ES.Program["body"][number]): void {
  if (item.type !== "ExportDefaultDeclaration") return;
  const id = identifier("$default");
  const given = item.declaration;
  if (given.type === "FunctionDeclaration" || given.type === "ClassDeclaration") given.id ??= id;
  else Object.assign(item, { declaration: copyOf({ ...declaration("const", id, given), loc: item.loc }) });
}

function declaredBy(node: ES.Node | null | undefined): string[] {
  if (node?.type === "VariableDeclaration") return node.declarations.flatMap(({ id }) => [...namesIn(id)]);
  return node?.type === "FunctionDeclaration" || node?.type === "ClassDeclaration" ? [node.id.name] : [];
}

const nameOf = (node: ES.Identifier | ES.Literal): string =>
  node.type === "Identifier" ? node.name : String(node.value);

function importedName(specifier: ES.ImportDeclaration["specifiers"][number]): string {
  if (specifier.type === "ImportSpecifier") return nameOf(specifier.imported);
  return specifier.type === "ImportDefaultSpecifier" ? "default" : "*";
}

function parseModule(id: string, code: string, sourceMap: SourceMapInput | undefined): ES.Program {
  const map = sourceMap && new TraceMap(sourceMap);
  if (map) map.resolvedSources = map.resolvedSources.map(normalize);
  const originOf = (position: ES.Position): Origin => {
    const original = map ? originalPositionFor(map, position) : undefined;
    if (original?.source) return originAt(original.source, original);
    return {
      source: id,
      start: position,
      end: position,
      byUser: false,
      isGenerated: map !== undefined && !isOwnFile(id),
    };
  };
  try {
    return parseWithOrigins(code, originOf);
  } catch (error) {
    const { loc, message } = error as SyntaxError & { loc?: ES.Position };
    if (!loc) throw error;
    const { source, start } = originOf(loc);
    throw new BuildError(message.replace(/ \(\d+:\d+\)$/, ""), { file: source!, line: start.line });
  }
}

/** A node with no origin of its own has its parent's. */
export function parseWithOrigins(
  code: string,
  originOf: (position: ES.Position) => ES.SourceLocation | undefined,
): ES.Program {
  const program = parseProgram(code, { sourceType: "module", locations: true, ranges: true });
  walk(program, (node, { parent }) => {
    node.loc = originOf(node.loc!.start) ?? parent?.node.loc;
  });
  return program;
}

async function parseTypeScript(file: string, text: string): Promise<ES.Program> {
  const { transform } = await import("esbuild");
  const options = { loader: "ts", sourcefile: file, sourcemap: true, sourcesContent: false } as const;
  const { code, map } = await transform(text, options).catch((failure: unknown) => {
    const [first] = (failure as TransformFailure).errors;
    throw new BuildError(first!.text, { file, line: first!.location?.line ?? 1 });
  });
  return parseModule(file, code, map);
}
