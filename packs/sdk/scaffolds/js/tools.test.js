import assert from "node:assert/strict";
import test from "node:test";

import { pack } from "./tools.js";
import { fakeHost } from "./trw-pack.js";

test("a last line without an end counts", () => {
  const host = fakeHost({ "notes.txt": "one\ntwo" });
  assert.deepEqual(pack.tools.my_pack_count_lines.run({ path: "notes.txt" }, host), { lines: 2 });
});
