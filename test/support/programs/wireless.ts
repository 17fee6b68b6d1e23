import { superviseOverWifi } from "../../../board/wifi.ts";
import { heaterProgram } from "./heater.ts";

const stream = superviseOverWifi(
  Object.assign(
    heaterProgram(() => stream),
    { connected() {} },
  ),
);
