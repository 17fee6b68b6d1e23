// A rollup plugin that copies into dist the three files of the `espruino` package that flashing uses. As a
// dependency, the package would bring native Bluetooth and WebRTC modules that compile or download as they install.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const FILES = ["espruino.js", "core/utils.js", "core/serial.js", "LICENSE"];

export const copyUploader = {
  name: "copy-uploader",
  generateBundle() {
    const { resolve } = createRequire(import.meta.url);
    for (const file of FILES) {
      this.emitFile({ type: "asset", fileName: `espruino/${file}`, source: readFileSync(resolve(`espruino/${file}`)) });
    }
  },
};
