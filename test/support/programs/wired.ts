import { port, supervise } from "../../../board/firmware/supervisor.ts";
import { heaterProgram } from "./heater.ts";

supervise(heaterProgram(() => port));
