export { flashByBluetooth, type BluetoothOptions, type KeyStore } from "./bluetooth.ts";
export { flash, type FlashOptions } from "./cable.ts";
export type { FlashResult } from "./options.ts";
export { update, type UpdateOptions } from "./update.ts";
