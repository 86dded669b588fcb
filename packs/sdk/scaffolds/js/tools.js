// The pack's tools. Nothing here needs WebAssembly, so `npm test` runs it.

/** @type {import("./trw-pack.js").Pack} */
export const pack = {
  name: "my_pack",
  version: "0.1.0",
  description: "Counts the lines of a file",
  task_types: ["coding"],
  // Each capability is also an import in wit/world.wit.
  capabilities: ["workspace"],
  tools: {
    my_pack_count_lines: {
      description: "Count the lines of a file in the workspace.",
      properties: { path: { type: "string", description: "Relative to the workspace." } },
      required: ["path"],
      /** @param {{ path: string }} args */
      run({ path }, { workspace }) {
        return { lines: workspace.readText(path).match(/[^\n]*\n|[^\n]+/g)?.length ?? 0 };
      },
    },
  },
};
