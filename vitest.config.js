import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const entry = (find, file) => ({ find, replacement: fileURLToPath(new URL(file, import.meta.url)) });

export default defineConfig({
  resolve: {
    alias: [
      entry(/^chipdevs$/, "index.ts"),
      entry(/^chipdevs\/host$/, "host/index.ts"),
      entry(/^chipdevs\/testing$/, "host/testing/index.ts"),
    ],
  },
  test: { include: ["test/**/*.test.ts", "template/*.test.ts"], testTimeout: 120_000, hookTimeout: 120_000 },
});
