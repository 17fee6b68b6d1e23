// Joins modules into one syntax tree, in which every node knows the file and line that it came from.
import { dirname, isAbsolute, resolve } from "node:path";
import type * as ES from "estree";
import { messageOf } from "../../../runtime/errors.ts";
import { packageFile } from "../../support/package-files.ts";
import { BuildError } from "./build-error.ts";
import { shake } from "./linking/shaking.ts";
import {
  readSource,
  readSourceFile,
  type GeneratedModule,
  type Import,
  type Source,
  type Variable,
} from "./linking/sources.ts";
import { Names } from "./names.ts";
import { declaration, field, identifier } from "./tree.ts";

export { isGenerated, isOwn, isOwnFile, isUsers } from "./linking/origins.ts";
export { parseWithOrigins } from "./linking/sources.ts";
export type { GeneratedModule };

export type GeneratedModules = Readonly<Record<string, GeneratedModule>>;

/** The modules that `entry` needs, less what it does not use. Only the entry's `export` statement remains. */
export async function linkModules(entry: string, modules: GeneratedModules, keepExports = false): Promise<ES.Program> {
  const graph = new Graph(modules);
  await graph.load(entry);
  return graph.link(entry, keepExports);
}

/** Reads these files of the package and all that they import, so that a later link need not. Gives their paths. */
export async function readAhead(files: readonly string[]): Promise<string[]> {
  const graph = new Graph({}, true);
  await Promise.all(files.map((file) => graph.load(packageFile(file))));
  return graph.ids;
}

/** A variable, and the module that declares it. */
interface Binding {
  readonly source: Source;
  readonly variable: Variable;
}

/** Importing one name from an index of this package brings in nothing else. */
const isIndex = (id: string): boolean => /[\\/]index\.ts$/.test(id);

class Graph {
  private readonly requested = new Set<string>();
  private readonly sources = new Map<string, Source>();
  /** For each module, the id that each of its specifiers leads to. */
  private readonly imported = new Map<Source, Map<string, string>>();
  private readonly names = new Names();
  private readonly renamed = new Map<Variable, string>();
  /** The modules that run, each after those that it imports. */
  private readonly running = new Map<Source, ES.Statement[]>();

  constructor(
    private readonly modules: GeneratedModules,
    private readonly skipsMissing = false,
  ) {}

  get ids(): string[] {
    return [...this.sources.keys()];
  }

  async load(id: string): Promise<void> {
    if (this.requested.has(id)) return;
    this.requested.add(id);
    const source = Object.hasOwn(this.modules, id)
      ? readSource(id, this.modules[id]!)
      : await readSourceFile(id).catch((error: unknown) => {
          throw error instanceof BuildError ? error : new BuildError(`cannot read ${id}: ${messageOf(error)}`);
        });
    this.sources.set(id, source);
    const imported = new Map<string, string>();
    this.imported.set(source, imported);
    await Promise.all(
      source.dependencies.map(async (specifier) => {
        const found = this.idOf(specifier, id);
        if (found) {
          imported.set(specifier, found);
          await this.load(found);
        } else if (!this.skipsMissing)
          throw new BuildError(`${id} imports "${specifier}", which a board does not have`);
      }),
    );
  }

  link(entry: string, keepExports: boolean): ES.Program {
    const main = this.sources.get(entry)!;
    for (const { globals } of this.sources.values()) this.names.reserve(globals);
    const exported = keepExports ? [...this.exportsOf(main)] : [];
    const visited = new Set<Source>();
    const run = (source: Source): void => {
      if (visited.has(source)) return;
      visited.add(source);
      // Of what an index passes on, only the modules that declare what is wanted from it run.
      const wanted = [
        ...source.imports.values(),
        ...(source === main ? exported.map((name) => ({ from: "", name })) : []),
      ];
      const declarers = (from: string): Source[] =>
        wanted
          .filter((it) => it.from === from)
          .flatMap((it) =>
            this.bindingsOf(from ? this.dependency(source, from) : source, it.name).map((found) => found.source),
          );
      for (const specifier of source.dependencies) {
        const dependency = this.dependency(source, specifier);
        if (!isIndex(dependency.id)) run(dependency);
        declarers(specifier).forEach(run);
      }
      declarers("").forEach(run);
      this.running.set(source, []);
    };
    run(main);

    // Top-level names come first, and so stay as they are if they can.
    const sources = [...this.running.keys()];
    for (const source of sources)
      for (const variable of source.topLevel.values()) if (!source.imports.has(variable.name)) this.rename(variable);
    for (const source of sources) {
      for (const variable of source.locals) this.rename(variable);
      for (const [name, imported] of source.imports) this.connect(source, source.topLevel.get(name)!, imported);
    }
    const body: ES.Program["body"] = sources.flatMap((source) => [...this.running.get(source)!, ...source.statements]);
    const specifiers = exported.map((name): ES.ExportSpecifier => {
      const local = identifier(this.renamed.get(this.bindingsOf(main, name)[0]!.variable)!);
      return { type: "ExportSpecifier", local, exported: identifier(name) };
    });
    if (keepExports) body.push({ type: "ExportNamedDeclaration", specifiers, attributes: [] });
    return shake({ type: "Program", sourceType: "module", body });
  }

  private rename(variable: Variable): void {
    const [first] = variable.identifiers;
    if (!first) return;
    // A class's name is declared both outside and inside it, by the same identifier.
    const outer = variable.scope.type === "class" ? variable.scope.upper!.set.get(variable.name) : undefined;
    const isTwin = outer?.identifiers[0] === first;
    this.give(variable, isTwin ? this.renamed.get(outer)! : this.names.fresh(variable.name).name);
  }

  private give(variable: Variable, name: string): void {
    this.renamed.set(variable, name);
    for (const use of variable.identifiers) use.name = name;
    for (const use of variable.references) use.identifier.name = name;
  }

  private connect(source: Source, variable: Variable, { from, name }: Import): void {
    const exporter = this.dependency(source, from);
    const [found] = name === "*" ? [] : this.bindingsOf(exporter, name);
    if (found) {
      this.give(variable, this.renamed.get(found.variable)!);
      return;
    }
    if (name !== "*") throw new BuildError(`${source.id} imports "${name}", which ${exporter.id} does not export`);
    this.rename(variable);
    const properties = [...this.exportsOf(exporter)].map((key) => {
      const value = identifier(this.renamed.get(this.bindingsOf(exporter, key)[0]!.variable)!);
      return field(key, value);
    });
    const all = declaration("const", identifier(this.renamed.get(variable)!), { type: "ObjectExpression", properties });
    this.running.get(source)!.push(all);
  }

  /** The variable that a module exports by this name, if any, or for "*" all of them. */
  private bindingsOf(source: Source, name: string): Binding[] {
    if (name === "*") return [...this.exportsOf(source)].flatMap((each) => this.bindingsOf(source, each));
    const exported = source.exports.get(name);
    const passed = typeof exported === "string" ? source.imports.get(exported) : exported;
    if (passed) return this.bindingsOf(this.dependency(source, passed.from), passed.name);
    if (typeof exported === "string") return [{ source, variable: source.topLevel.get(exported)! }];
    return source.passesOn.flatMap((specifier) => this.bindingsOf(this.dependency(source, specifier), name));
  }

  private exportsOf(source: Source): Set<string> {
    const passed = source.passesOn.flatMap((specifier) => [...this.exportsOf(this.dependency(source, specifier))]);
    return new Set([...source.exports.keys(), ...passed]);
  }

  private dependency(source: Source, specifier: string): Source {
    return this.sources.get(this.imported.get(source)!.get(specifier)!)!;
  }

  private idOf(specifier: string, importer: string): string | undefined {
    if (Object.hasOwn(this.modules, specifier) || isAbsolute(specifier)) return specifier;
    if (specifier === "chipdevs") return packageFile("index.ts");
    return specifier.startsWith(".") ? resolve(dirname(importer), specifier) : undefined;
  }
}
