// Bluetooth with no adapter: a board's radio as Espruino's source has it behave, behind the interface of the library.
import { EventEmitter } from "node:events";

const SERVICE = "6e400001b5a3f393e0a9e50e24dcca9e";
const [WRITE, NOTIFY] = ["6e400002b5a3f393e0a9e50e24dcca9e", "6e400003b5a3f393e0a9e50e24dcca9e"];
const PACKET = 20;
const TRANSMIT_BUFFER = 127;
const WRITES_PER_INTERVAL = 4;
/** Milliseconds. */
const SUPERVISION_TIMEOUT = 4000;

/** The radios that a central can find. */
export const air = new Set<SimulatedRadio>();

/** It is both the board's `Radio` and the library's peripheral. */
export class SimulatedRadio extends EventEmitter {
  /** Milliseconds between connection events. In each, the board sends one packet. */
  interval = 7.5;
  isInRange = true;
  /** The most that has waited to leave the board. With more than its buffer holds, a real one would have blocked. */
  fullest = 0;
  connections = 0;
  captured = { toBoard: "", toHost: "" };
  /** May return other text for the board to have sent. */
  intercept = (text: string) => text;
  state = "disconnected";
  mtu = null;
  address = "c4:7c:8d:6a:1a:2b";
  private isAwake = true;
  private isLeaving = false;
  private toHost = "";
  private toBoard: string[] = [];
  private notifier;
  private board;

  constructor(
    private clock,
    public id: string,
  ) {
    super();
    this.advertisement = { localName: id, serviceUuids: [SERVICE] };
  }

  get wouldHaveBlocked() {
    return this.fullest > TRANSMIT_BUFFER;
  }

  get isAdvertising() {
    return this.isAwake && this.isInRange && this.state === "disconnected";
  }

  isConnected = () => this.state !== "disconnected";
  listen = (board) => (this.board = board);

  transmit = (text: string) => {
    if (!this.isConnected()) return;
    this.toHost += text;
    this.fullest = Math.max(this.fullest, this.toHost.length);
  };

  setAwake = (isAwake: boolean) => {
    this.isAwake = isAwake;
    if (!isAwake && this.isConnected()) this.disconnect();
  };

  async connectAsync() {
    if (!this.isAdvertising) throw new Error("Connection Failed to be Established");
    Object.assign(this, { state: "connected", isLeaving: false, toHost: "", toBoard: [], notifier: undefined });
    this.connections++;
    this.board.connected();
    this.nextEvent(0);
  }

  disconnect() {
    this.state = "disconnecting";
    this.isLeaving = true;
  }

  async discoverSomeServicesAndCharacteristicsAsync(services: string[], wanted: string[]) {
    const notifier = Object.assign(new EventEmitter(), {
      uuid: NOTIFY,
      subscribeAsync: async () => void (this.notifier = notifier),
    });
    const writeAsync = async (bytes: Buffer) => {
      if (bytes.length > PACKET) throw new Error(`a packet of ${bytes.length} bytes`);
      this.toBoard.push(bytes.toString("latin1"));
    };
    const all = services.includes(SERVICE) ? [notifier, { uuid: WRITE, writeAsync }] : [];
    return { characteristics: all.filter(({ uuid }) => wanted.includes(uuid)) };
  }

  private nextEvent(silence: number) {
    this.clock.setTimer(() => {
      if (this.isLeaving || silence >= SUPERVISION_TIMEOUT) {
        this.state = "disconnected";
        return this.emit("disconnect");
      }
      if (this.isInRange) this.exchange();
      this.nextEvent(this.isInRange ? 0 : silence + this.interval);
    }, this.interval);
  }

  private exchange() {
    const packet = this.intercept(this.toHost.slice(0, PACKET));
    // Espruino drops what it has to send while nobody has subscribed.
    this.toHost = this.notifier ? this.toHost.slice(PACKET) : "";
    this.captured.toHost += packet;
    if (packet) this.notifier?.emit("data", Buffer.from(packet, "latin1"));
    for (const written of this.toBoard.splice(0, WRITES_PER_INTERVAL)) {
      this.captured.toBoard += written;
      this.board.received(written);
    }
  }
}

/** For `vi.mock`, in place of host/boards/transport/noble.ts. */
export async function createCentral() {
  const central = new EventEmitter();
  let scanning;
  const advertise = () => air.forEach((radio) => radio.isAdvertising && central.emit("discover", radio));
  return Object.assign(central, {
    state: "poweredOn",
    async waitForPoweredOnAsync() {},
    async startScanningAsync() {
      scanning = setInterval(advertise, 20);
      advertise();
    },
    stopScanningAsync: async () => clearInterval(scanning),
    stop() {},
  });
}
