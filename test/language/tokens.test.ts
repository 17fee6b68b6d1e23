import { expect, it } from "vitest";
import { buildFirmware } from "../../host/build/firmware.ts";
import { expandTokens, tokenise } from "../../host/build/language/output/tokens.ts";
import { loadModel } from "../../host/load/load-model.ts";

it("stores reserved words and long operators as Espruino's tokens, and leaves text and patterns alone", () => {
  const { text, places } = tokenise('if(a===b)return typeof c??"if"+/var ==/');
  expect(text).toBe('\xa3(a\x8bb)\xab\xbfc\xd0"if"+/var ==/');
  expect(places.slice(0, 9)).toEqual([0, 2, 3, 4, 7, 8, 9, 16, 23]);
});

it.for(["a+ ++b- --c", "for(var a of b)a.in=1 in a", "return.5", "if(a)b;else{}else c", "a.of/2/a.do"])(
  "gives back %s",
  (code) => expect(expandTokens(tokenise(code).text)).toBe(code),
);

it("gives back a whole firmware, column for column", async () => {
  const { code } = await buildFirmware(await loadModel("examples/greenhouse/model.ts"), "greenhouse");
  expect(expandTokens(tokenise(code).text)).toBe(code);
});
