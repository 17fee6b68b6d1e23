// Leaves a cipher's parts where a test's script can call them.
import { crypt, hash } from "chipdevs:cipher";
import { createHmac } from "../../../board/firmware/tunnel/hmac.ts";

Object.assign(chipdevs, { cipher: { hash, crypt, createHmac } });
