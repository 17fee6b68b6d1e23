// The host's end of the updates that board/firmware/tunnel takes.
import { UPDATE_MARK } from "../../../board/firmware/slots.ts";
import { UserError } from "../../../runtime/errors.ts";
import { LONGEST_PLAINTEXT } from "../../../runtime/protocol/tunnel.ts";
import { literal } from "../../build/image.ts";
import type { Connection } from "../transport/index.ts";
import { hear } from "../transport/probe.ts";
import { STORAGE, TransferError, type Remote } from "./remote.ts";

/** In base64, and with the code that stores it, it fits one record. */
const CHUNK_SIZE = 336;
const ANSWER_TIMEOUT = 8000;

/** @param tunnel Nothing but its privacy keeps others from doing the same. */
export function remoteThrough(tunnel: Connection): Remote {
  let upload = { file: "", size: 0, offset: 0 };
  let requests = 0;

  async function evaluate(expression: string): Promise<unknown> {
    const label = `${UPDATE_MARK}${++requests}:`;
    const outcome = `function(){try{return{value:${expression}}}catch(e){return{error:""+e}}}()`;
    const request = `${UPDATE_MARK}chipdevs.reply(${literal(label)}+JSON.stringify(${outcome})+"\\n")`;
    if (request.length > LONGEST_PLAINTEXT) throw new Error(`a record cannot hold ${expression}`);
    const reply = new RegExp(`${label}(.*)\\n`);
    tunnel.write(request);
    const [, json] = reply.exec(await hear(tunnel, reply, ANSWER_TIMEOUT)) ?? [];
    if (json === undefined) throw new TransferError(`the board at ${tunnel.address} stopped answering`);
    const { value, error } = JSON.parse(json) as { value?: unknown; error?: string };
    if (error !== undefined) throw new UserError(`the board could not take the update: ${error}`);
    return value;
  }

  return {
    evaluate,
    chunkSize: CHUNK_SIZE,
    create: (file, size) => Promise.resolve((upload = { file, size, offset: 0 })),
    append(bytes) {
      const { file, size, offset } = upload;
      upload.offset += bytes.length;
      return evaluate(`${STORAGE}.write(${literal(file)},atob("${btoa(bytes)}"),${offset},${size})`);
    },
  };
}
