// Joins tools.js to the host. `npx jco guest-types wit --out-dir types` shows what it imports.

import * as workspace from "trw:pack/workspace@1.0.0";

import { pack } from "./tools.js";
import { Failure, describe } from "./trw-pack.js";

/** @type {Record<string, string>} */
const CODES = {
  denied: "access_denied",
  "not-found": "not_found",
  invalid: "invalid_arguments",
  "too-large": "limit_exceeded",
  "no-workspace": "no_workspace",
  "no-run": "no_active_run",
  unreachable: "unreachable",
};

/** @type {import("./trw-pack.js").Host} */
const host = {
  workspace: {
    listFiles: () => workspace.listFiles().map((file) => file.path),
    readText: (path) => new TextDecoder().decode(workspace.read(path)),
  },
};

/**
 * @param {any} error
 * @returns {{ code: string, message: string, nextSteps: string[] }}
 */
function failureOf(error) {
  if (error instanceof Failure) {
    return { code: error.code, message: error.message, nextSteps: error.nextSteps };
  }
  // The host's refusals arrive as an error's payload.
  if (error?.payload?.tag) {
    const code = CODES[error.payload.tag] ?? "storage_failed";
    return { code, message: error.payload.val ?? code, nextSteps: [] };
  }
  return { code: "pack_failed", message: `${error}\n${error?.stack ?? ""}`, nextSteps: [] };
}

export const tools = {
  describe: () => describe(pack),

  /**
   * @param {string} tool
   * @param {string} args
   */
  call(tool, args) {
    try {
      const data = JSON.stringify(pack.tools[tool].run(JSON.parse(args), host));
      return { tag: "output", val: { data, attachments: [], failed: false } };
    } catch (error) {
      throw failureOf(error);
    }
  },
};
