// A board on a battery wakes for its model, and twice a minute for its watchdog.
import { UART } from "chipdevs:settings";
import { BATTERY_PERIOD, BATTERY_WATCHDOG_SECONDS } from "./slots.ts";
import { healthTimer, port } from "./supervisor.ts";

declare function clearTimeout(timer: unknown): void;

let isUartOn = true;
let hasHeard = false;

/** An nRF52's watchdog keeps the first time that it is given, so this must come before the supervisor starts too. */
export function lengthenWatchdog(): void {
  E.enableWatchdog(BATTERY_WATCHDOG_SECONDS, false);
}

/** It ends every timer that was set before it, and with them the supervisor's. */
export function sleepBetweenChecks(checkHealth: () => void): void {
  "rare";
  lengthenWatchdog();
  // Not every timer: one of them ends an update's trial.
  clearTimeout(healthTimer);
  // A virtual board may be standing in for one with a UART.
  const hasUart = UART && chipdevs.port !== "USB";
  if (hasUart) port.on("data", () => (hasHeard = true));
  setInterval(() => {
    checkHealth();
    if (hasUart && isUartOn && !hasHeard) restUart();
    hasHeard = false;
  }, BATTERY_PERIOD * 1000);
}

/** A UART keeps a fast clock running. An adapter holds RX high, so plugging one in is an edge. */
function restUart(): void {
  "rare";
  isUartOn = false;
  port.unsetup();
  pinMode(UART!.rx, "input_pulldown");
  const watch = setWatch(wakeUart, UART!.rx, { repeat: false, edge: "rising", debounce: 0 });
  if (!digitalRead(UART!.rx)) return;
  clearWatch(watch);
  wakeUart();
}

function wakeUart(): void {
  isUartOn = true;
  port.setup(UART!.baud, { tx: UART!.tx, rx: UART!.rx });
}
