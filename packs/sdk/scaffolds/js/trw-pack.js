// Turns functions into a trw-mcp pack.

/**
 * @typedef {object} Workspace
 * @property {() => string[]} listFiles
 * @property {(path: string) => string} readText
 *
 * @typedef {{ workspace: Workspace }} Host
 *
 * @typedef {object} Tool
 * @property {string} description What the model reads.
 * @property {Record<string, object>} properties A JSON Schema for each argument.
 * @property {string[]} required
 * @property {(args: any, host: Host) => object} run
 *
 * @typedef {object} Pack
 * @property {string} name
 * @property {string} version
 * @property {string} description
 * @property {string[]} task_types
 * @property {unknown[]} capabilities
 * @property {Record<string, Tool>} tools
 */

/** What happened, under a code in snake_case, and what the calling agent can do about it. */
export class Failure extends Error {
  /**
   * @param {string} code
   * @param {string} message
   * @param {string[]} nextSteps
   */
  constructor(code, message, ...nextSteps) {
    super(message);
    this.code = code;
    this.nextSteps = nextSteps;
  }
}

/**
 * Stands in for the host under plain Node.
 * @param {Record<string, string>} files
 * @returns {Host}
 */
export function fakeHost(files) {
  return {
    workspace: {
      listFiles: () => Object.keys(files).sort(),
      readText(path) {
        if (!Object.hasOwn(files, path)) throw new Failure("not_found", `${path} does not exist`);
        return files[path];
      },
    },
  };
}

/**
 * @param {Pack} pack
 * @returns {string}
 */
export function describe(pack) {
  const tools = Object.entries(pack.tools).map(([name, { description, properties, required }]) => ({
    name,
    description,
    effect: "read",
    input_schema: { type: "object", properties, required, additionalProperties: false },
  }));
  return JSON.stringify({ ...pack, tools });
}
