// Stands in for the pins, the loader and a host with a console open, around a program on the ARM firmware.
/* global E, LoopbackB, global, peek32, Serial1, setTimeout */
/* exported rig, chipdevs, require, analogRead, digitalRead, digitalWrite, analogWrite, pinMode, setWatch */
var chipdevs = { port: "LoopbackA", console: null, manifest: () => "" };
var require, analogRead, digitalRead, digitalWrite, analogWrite, pinMode, setWatch;
var rig = (function () {
  var TOP = 0x20020000;
  /** Bytes of the stack. */
  var WATCHED = 12000;
  var heard = "";
  var received = 0;
  var ignore = Math.abs.bind(0, 0);
  var builtIn = global.require;

  digitalRead = digitalWrite = analogWrite = pinMode = setWatch = ignore;
  analogRead = Math.random;
  E.enableWatchdog = E.kickWatchdog = ignore;
  require = (name) =>
    name == "Storage" ? { read: ignore, readJSON: ignore, write: ignore, erase: ignore } : builtIn(name);
  LoopbackB.on("data", (text) => {
    received += text.length;
    heard = (heard + text).slice(-2000);
  });

  return {
    /** A request's kind, and what follows its grant and acknowledgement. */
    tell(kind, rest) {
      var body = kind == "H" ? "H,1" : [kind, received + 1000, 0, rest].join();
      LoopbackB.write(E.CRC32(body) + "," + body + "\n");
    },
    /** Ends the run with the most stack that was used. The emulator's RAM starts as zeros, and the console has gone. */
    report() {
      for (var bytes = WATCHED; !peek32(TOP - bytes);) bytes -= 4;
      Serial1.write("\n" + JSON.stringify({ bytes: bytes, heard: heard }) + "\n-- end --\n");
    },
    /** Runs each step so many milliseconds after the one before. */
    play(pause, steps) {
      steps.forEach((step, index) => setTimeout(step, pause * (index + 1)));
    },
  };
})();
