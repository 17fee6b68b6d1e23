// eslint-disable-next-line @typescript-eslint/triple-slash-reference -- Espruino's globals, for users' drivers
/// <reference path="./board/espruino.d.ts" />

// The files besides TypeScript that a model can import.

declare module "*.csv" {
  const table: import("chipdevs").Table;
  export default table;
}

declare module "*.mxl" {
  const model: import("chipdevs").Model & import("chipdevs").AnyPorts;
  export default model;
}

declare module "*.dxl" {
  export { default } from "*.mxl";
}
