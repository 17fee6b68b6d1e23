// Writes the type declarations of the package's exports into dist/types. Only a packed package needs them.
import "./setup.js";
import { existsSync, readFileSync } from "node:fs";

// A build empties dist, so any that are there are current.
const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
const declarations = Object.values(exports).flatMap(({ types, default: code }) => (code ? [types] : []));
if (!declarations.every(existsSync)) {
  const { default: ts } = await import("typescript");
  const { config } = ts.readConfigFile("tsconfig.json", ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, process.cwd());
  const entries = declarations.map((file) => file.replace("dist/types/", "").replace(/\.d\.ts$/, ".ts"));
  const emitting = { noEmit: false, noCheck: true, declaration: true, emitDeclarationOnly: true };
  const program = ts.createProgram([...entries, "board/espruino.d.ts"], {
    ...options,
    ...emitting,
    rootDir: ".",
    outDir: "dist/types",
  });
  const { diagnostics } = program.emit();
  if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)));
}
