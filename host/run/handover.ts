// How `flash` borrows a board from the service that has it. They exchange lines of JSON over a local socket, which
// lies beside the model where only its user can reach it. However `flash` ends, the service has its board back.
import { once } from "node:events";
import { chmodSync, mkdirSync, rmSync } from "node:fs";
import { createConnection, createServer, type Socket } from "node:net";
import { basename, dirname, join, relative, resolve } from "node:path";
import { createInterface } from "node:readline";
import { messageOf, UserError } from "../../runtime/errors.ts";

/** What is about to be flashed, and by which ways. */
export interface Request {
  readonly node: string;
  /** The hash of the model's sources, and the version of chipdevs that builds them. */
  readonly hash: string;
  readonly version: string;
  readonly port?: string | undefined;
  readonly dial?: string | undefined;
}

export interface Loan {
  /** Gives the board back. If it was flashed, this resolves once the service runs with it, or says why it does not. */
  readonly end: (isFlashed: boolean) => Promise<void>;
}

/** Gives undefined if the service has no part in it, and throws to refuse. */
export type Lender = (request: Request) => Promise<Loan | undefined>;

interface Answer {
  readonly isLent?: boolean;
  readonly problem?: string;
}

/** Bytes in the address of a Unix socket, on macOS. Linux has four more. */
const LONGEST_ADDRESS = 103;
const NOBODY_THERE = ["ENOENT", "ECONNREFUSED", "ENOTDIR"];
/** Milliseconds. A service has to load the model, and later to wait for a Wi-Fi board to dial. */
const PATIENCE = 120_000;

/** Takes requests until the function that it returns is called. */
export async function offerBoards(modelFile: string, lend: Lender, warn: (text: string) => void): Promise<() => void> {
  const address = addressOf(modelFile);
  const other = await reach(modelFile);
  other?.destroy();
  if (other) throw new UserError(`${modelFile} is running as a service already`);
  const server = createServer((socket) => void answer(socket, lend));
  try {
    if (address === undefined) throw new UserError("the model's path is too long for a socket; start in its folder");
    if (process.platform !== "win32") {
      mkdirSync(dirname(address), { recursive: true });
      chmodSync(dirname(address), 0o700);
      // A service that was killed has left its socket.
      rmSync(address, { force: true });
    }
    await once(server.listen(address), "listening");
  } catch (error) {
    warn(`The service will have to be stopped for a flash: ${messageOf(error)}`);
  }
  return () => void server.close();
}

/** Gives undefined if no service of this model has the board. */
export async function borrowBoard(modelFile: string, request: Request): Promise<Loan | undefined> {
  const socket = await reach(modelFile);
  if (!socket) return undefined;
  const { say, hear } = converse(socket);

  async function ask(question: unknown, failure: string): Promise<Answer> {
    const timer = setTimeout(() => socket!.destroy(), PATIENCE);
    say(question);
    const answer = ((await hear()) ?? { problem: "it has stopped answering" }) as Answer;
    clearTimeout(timer);
    if (!answer.isLent) socket!.destroy();
    if (answer.problem !== undefined) throw new UserError(`${failure}: ${answer.problem}`);
    return answer;
  }

  if (!(await ask(request, "nothing was flashed, as the service cannot take the update")).isLent) return undefined;
  return {
    async end(isFlashed) {
      if (isFlashed) await ask(true, "the board has the new program, and the service does not run with it");
      socket.destroy();
    },
  };
}

async function answer(socket: Socket, lend: Lender): Promise<void> {
  const { say, hear } = converse(socket.unref());
  try {
    const request = await hear();
    const loan = request === undefined ? undefined : await lend(request as Request);
    if (loan) say({ isLent: true });
    await loan?.end((await hear()) === true);
    say({});
  } catch (error) {
    say({ problem: messageOf(error) });
  }
  socket.end();
}

/** `hear` gives undefined once the other end has gone, or has said something that is not JSON. */
function converse(socket: Socket): { say: (message: unknown) => void; hear: () => Promise<unknown> } {
  const reader = createInterface({ input: socket });
  const lines = reader[Symbol.asyncIterator]();
  reader.on("error", () => undefined);
  socket.on("error", () => undefined).on("close", () => reader.close());
  return {
    say: (message) => void socket.write(`${JSON.stringify(message)}\n`),
    hear: () =>
      lines
        .next()
        .then(({ value }) => JSON.parse(value as string) as unknown)
        .catch(() => undefined),
  };
}

async function reach(modelFile: string): Promise<Socket | undefined> {
  const address = addressOf(modelFile);
  if (address === undefined) return undefined;
  const socket = createConnection(address);
  try {
    await once(socket, "connect");
    return socket;
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    if (NOBODY_THERE.includes(code)) return undefined;
    const why = code === "EACCES" ? "give this command as the user that it runs as" : messageOf(error);
    throw new UserError(`cannot reach the service of ${modelFile}; ${why}`, { cause: error });
  }
}

function addressOf(modelFile: string): string | undefined {
  const path = join(dirname(resolve(modelFile)), ".chipdevs", "services", basename(modelFile));
  if (process.platform === "win32") return join("\\\\?\\pipe", path);
  return [path, `./${relative(".", path)}`].find((address) => Buffer.byteLength(address) <= LONGEST_ADDRESS);
}
