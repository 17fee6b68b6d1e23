import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

/** After a full collection. */
export function liveBytes(): number {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc()");
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}
