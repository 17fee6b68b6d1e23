import { supervise } from "../../../board/supervisor.ts";
import { heaterProgram } from "./heater.ts";

const stream = supervise(heaterProgram(() => stream));
