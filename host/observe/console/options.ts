import { UserError } from "../../../runtime/errors.ts";

export interface ConsoleOptions {
  readonly json?: boolean;
  readonly plain?: boolean;
  readonly utc?: boolean;
  readonly screen?: boolean;
  readonly web?: boolean;
  readonly webPort?: string;
}

/** Whether a simulation or a recording is to be played in a console, rather than printed. */
export function isInteractive({ screen, web, webPort }: ConsoleOptions): boolean {
  return screen === true || web === true || webPort !== undefined;
}

export function webPortOf({ web, webPort }: ConsoleOptions): number | undefined {
  if (webPort === undefined) return web ? 0 : undefined;
  if (/^\d+$/.test(webPort) && Number(webPort) <= 65_535) return Number(webPort);
  throw new UserError(`--web-port takes a port number up to 65535, not "${webPort}"`);
}
