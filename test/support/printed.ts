import { minify_sync as terser } from "terser";
import type { GeneratedModule } from "../../host/build/bundle.ts";

/** A generated module as text, with nothing left out or renamed. */
export function printed(module: GeneratedModule): string {
  if ("code" in module) return module.code;
  const options = { parse: { spidermonkey: true }, module: true, compress: false, mangle: false };
  return terser(module.program as never, options as never).code!;
}
