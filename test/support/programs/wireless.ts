import { runOnTransport, stream } from "../../../board/firmware/transports/wifi.ts";
import { heaterProgram } from "./heater.ts";

runOnTransport(heaterProgram(() => stream));
