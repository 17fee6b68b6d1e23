/** For a command that compiles and then ends. Call it before the command's own modules are loaded. */
export async function prepareToCompile(): Promise<void> {
  // The job is soon over, so V8 is to optimise cheaply, and only what is very hot. More would take the bundler's core.
  const { setFlagsFromString } = await import("node:v8");
  setFlagsFromString("--no-turbo-inlining");
  // Later versions have no such flag.
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=1000000");
  (await import("../build/background-bundler.ts")).warmBundler();
}
