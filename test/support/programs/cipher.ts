// Leaves a cipher's parts where a test's script can call them.
import { crypt, hash } from "chipdevs:cipher";
import { startMachineCode } from "../../../board/firmware/machine-code.ts";
import { createHmac } from "../../../board/firmware/tunnel/hmac.ts";

startMachineCode();
Object.assign(chipdevs, { cipher: { hash, crypt, createHmac } });
