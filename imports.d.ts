// eslint-disable-next-line @typescript-eslint/triple-slash-reference -- Espruino's globals, for users' drivers
/// <reference path="./board/espruino.d.ts" />

// The files besides TypeScript that a model can import.

declare module "*.csv" {
  const table: import("chipdevs").Table;
  export default table;
}
