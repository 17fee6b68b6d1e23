import { EventEmitter } from "node:events";
import { createCircuit } from "../../../board/emulation/circuit.ts";
import { BOOT_RECORD, NETWORK_SUFFIX, SLOTS } from "../../../board/firmware/slots.ts";
import { VIRTUAL_PROFILE } from "../../../board/profiles/index.ts";
import { createInterpreter } from "../../../host/boards/virtual/node/interpreter.ts";
import { createStorage } from "../../../host/boards/virtual/node/storage.ts";
import { BOOT_CODE, loaderScript, slotImage } from "../../../host/build/image.ts";

const LOADER = await loaderScript();
const HEADER = { slot: SLOTS[0], generation: 1, port: VIRTUAL_PROFILE.console.device, console: null };

/** The virtual board's Node interpreter, with bare pins, a clock that can drift, and a simulated wire for a link. */
export class SimulatedBoard {
  /** What inputs are driven to, which is low until they are set, and what outputs were last set to. */
  pins = new Proxy(
    {},
    { set: (_, pin, level) => (this.setLevel(pin, level), true), get: (_, pin) => this.levels[pin] },
  );
  /** Every write to an output, with the true time. */
  writes = [];
  /** Where its bytes go. */
  transmit = () => {};
  private levels = {};
  private driven = {};
  storage = createStorage(undefined);
  private rate = 1;
  private reading = { at: 0, seconds: 0 };

  /** With a `key` it is a Wi-Fi board. `hashes` are those that its interpreter has. `keepsClock` is through `load`. */
  constructor(
    private clock,
    private firmware,
    private options = {},
  ) {
    this.storage.write(BOOT_CODE, LOADER);
    this.storage.write(HEADER.slot + NETWORK_SUFFIX, { key: options.key, salt: "salt", host: "", port: 0 });
    this.boot();
    this.setRate(options.rate ?? 1);
  }

  getTime = () => this.reading.seconds + (this.clock.now() - this.reading.at) * this.rate;

  setRate(rate) {
    this.reading = { at: this.clock.now(), seconds: this.getTime() };
    this.rate = rate;
  }

  receive(text) {
    if (this.socket) this.interpreter.enter(() => this.socket.emit("data", text));
    else this.interpreter.receive(text);
  }

  /** A Wi-Fi board's connection has been accepted. */
  connected() {
    this.interpreter.enter(() => this.socket?.emit("connect"));
  }

  setLevel(pin, level) {
    this.levels[pin] = this.driven[pin] = level;
    this.circuit.drive(pin, Number(level));
  }

  /** Starts again with its clock at 0. The program starts at once, unless a restart has asked it to wait. */
  boot(firmware = this.firmware, seconds = 0) {
    const { clock, storage } = this;
    const { body, seal } = slotImage({ ...HEADER, ...this.options.header }, firmware);
    this.interpreter?.stop();
    this.firmware = firmware;
    this.reading = { at: clock.now(), seconds };
    storage.write(HEADER.slot, body + seal);
    if (storage.readJSON(BOOT_RECORD)?.at !== undefined) storage.erase(BOOT_RECORD);
    this.interpreter = createInterpreter({
      storage,
      clock: {
        now: this.getTime,
        setTimer: (action, milliseconds) => clock.setTimer(action, milliseconds / this.rate),
        clearTimer: clock.clearTimer,
      },
      transmit: (text) => this.options.key || this.transmit(text),
      load: () => clock.setTimer(() => this.boot(undefined, this.options.keepsClock ? this.getTime() : 0), 1),
    });
    // As on an ESP, its random numbers are the same at every boot.
    Object.assign(this.interpreter.globals.E, { enableWatchdog() {}, kickWatchdog() {}, hwRand: () => 4 });
    this.interpreter.globals.process.memory = () => ({ usage: 10, total: 100 });
    this.installPins(this.interpreter.globals);
    this.installNetwork(this.interpreter.globals);
    this.options.prepare?.(this.interpreter.globals);
    this.interpreter.boot();
  }

  private installPins(globals) {
    this.circuit = createCircuit(globals);
    // Unlike the circuit's, this reading is not limited to the supply, so that a test can give a model any number.
    globals.analogRead = (pin) => this.levels[pin] ?? 0;
    for (const pin of VIRTUAL_PROFILE.pins.free) {
      this.circuit.drive(pin, Number(this.driven[pin] ?? 0));
      this.circuit.onWrite(pin, (level) => {
        this.writes.push({ pin, level: (this.levels[pin] = Boolean(level)), at: this.clock.now() });
      });
    }
  }

  /** Its network is always in range, and its socket is the wire. */
  private installNetwork({ Modules, require }) {
    const write = (text) => this.transmit(text);
    const connect = (_, connected) =>
      (this.socket = Object.assign(new EventEmitter(), { write, end() {} }).on("connect", connected));
    const modules = {
      Wifi: { connect: (_, __, done) => done() },
      net: { connect },
      crypto: this.options.hashes ?? require("crypto"),
    };
    this.socket = undefined;
    for (const [name, members] of Object.entries(modules)) {
      Modules.addCached(name, "");
      Object.assign(require(name), members);
    }
  }
}
