// As much of @stoprocent/noble as is used. It is not installed with chipdevs, and only this file loads it.
import { messageOf } from "../../../runtime/errors.ts";
import { ConnectionError } from "./connection.ts";

export interface Characteristic {
  readonly uuid: string;
  writeAsync(data: Buffer, withoutResponse: boolean): Promise<void>;
  subscribeAsync(): Promise<void>;
  on(event: "data", listener: (data: Buffer) => void): unknown;
}

export interface Peripheral {
  readonly id: string;
  /** macOS hides it. */
  readonly address: string;
  readonly advertisement: { readonly localName?: string | undefined; readonly serviceUuids?: string[] | undefined };
  readonly mtu: number | null;
  readonly state: string;
  connectAsync(): Promise<void>;
  cancelConnect(): void;
  disconnect(): void;
  discoverSomeServicesAndCharacteristicsAsync(
    services: string[],
    characteristics: string[],
  ): Promise<{ characteristics: Characteristic[] }>;
  once(event: "disconnect", listener: () => void): unknown;
  off(event: "disconnect", listener: () => void): unknown;
}

export interface Central {
  readonly state: string;
  waitForPoweredOnAsync(milliseconds: number): Promise<void>;
  startScanningAsync(services: string[], allowDuplicates: boolean): Promise<void>;
  stopScanningAsync(): Promise<void>;
  on(event: "discover", listener: (peripheral: Peripheral) => void): unknown;
  off(event: "discover", listener: (peripheral: Peripheral) => void): unknown;
  stop(): void;
}

const LIBRARY = "@stoprocent/noble";

/** The adapter is not touched until the central's state is asked for. */
export async function createCentral(): Promise<Central> {
  try {
    const library = (await import(LIBRARY)) as { default: { withBindings(): Central } };
    return library.default.withBindings();
  } catch (cause) {
    const isAbsent = (cause as NodeJS.ErrnoException).code === "ERR_MODULE_NOT_FOUND";
    const problem = isAbsent
      ? `Bluetooth needs a library that is not installed; run "npm install ${LIBRARY}" where chipdevs is installed`
      : `cannot load ${LIBRARY}: ${messageOf(cause)}`;
    throw new ConnectionError("missing", problem, { cause });
  }
}
