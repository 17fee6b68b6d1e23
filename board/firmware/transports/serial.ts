// The link runs on the port that the board was flashed through, where the supervisor already listens for the flasher.
export { port as stream, supervise as runOnTransport } from "../supervisor.ts";
