import { tokenise } from "../../host/build/language/output/tokens.ts";
import { HEADER_SIZE } from "../../board/firmware/slots.ts";
import { runOnEspruino } from "../support/espruino.ts";

/**
 * Runs firmware on the real interpreter with no port, and then a script that plays the host. It can `hear(text)`,
 * `say(body)`, and find the board's last frame in `written`; and it ends the run when it returns, unless it sets `later`.
 */
export function runFirmware({ code, manifest }, script, inFlash = true) {
  return runOnEspruino(`
    var written, onWrite, later, hear;
    E.setConsole = function () {};
    var wire = { on: function (event, listener) { if (event == "data") hear = listener; }, end: function () {},
      write: function (text) { written = text; if (onWrite) onWrite(text); } };
    function say(body) { hear("\\n" + E.CRC32(body) + "," + body + "\\n"); }
    var chipdevs = { slot: "devs0", port: "wire", console: null, manifest: function () { return ${JSON.stringify(manifest)}; } };
    require("Storage").write("devs0.net", { key: "${"k".repeat(64)}" });
    var Bluetooth = Object.assign({}, wire, { removeAllListeners: function () {},
      write: function (text) { if (text) wire.write(text); } });
    var connected, NRF = { sleep: function () {}, wake: function () {}, on: function (event, listener) { connected = listener; } };
    Modules.addCached("Wifi", "exports.connect = function (ssid, options, done) { done(); }");
    Modules.addCached("net", "exports.connect = function (address, done) { setTimeout(done, 0); return wire; }");
    require("Storage").write("devs0", " ".repeat(${HEADER_SIZE}) + atob("${btoa(tokenise(code).text)}"));
    eval(${inFlash ? "" : '"".concat'}(require("Storage").read("devs0", ${HEADER_SIZE})));
    setTimeout(function () { setTimeout(function () { try { ${script} } catch (error) { print("Uncaught", error); later = 0; } if (!later) quit(); }, 1); }, 1);`);
}
