// Lets a model import files that are not TypeScript. Their readers are loaded only when one is used.
import type { OnLoadResult, Plugin } from "esbuild";
import { UserError } from "../runtime/errors.ts";

export const modelImports: Plugin = {
  name: "model-imports",
  setup(bundler) {
    bundler.onLoad({ filter: /\.(csv|CSV|tsv|TSV)$/ }, ({ path, with: attributes }) =>
      loading(async () => {
        const { readTable } = await import("./csv/read-table.ts");
        // As one string, a long table adds nothing to the source map.
        return `export default JSON.parse(${JSON.stringify(JSON.stringify(readTable(path, attributes)))});`;
      }),
    );
  },
};

async function loading(generate: () => Promise<string>): Promise<OnLoadResult> {
  try {
    return { contents: await generate(), loader: "js" };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { errors: [{ text: error.message, detail: error }] };
  }
}
