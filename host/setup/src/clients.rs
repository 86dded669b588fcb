//! Where each client looks for servers and for instructions.

use trw_state::Folder;

use crate::json_file::Dialect::{Comments, CommentsAndCommas, Strict};
use crate::registry::{Registry, Style, registrations};
use crate::worksite::read_text;

#[derive(Debug, PartialEq, Eq)]
pub struct Client {
    /// As `--ide` takes it.
    pub name: &'static str,
    /// It reads all of one group; a new entry goes into the first that exists, or else the last.
    pub(crate) registries: &'static [&'static [Registry]],
    /// Files or folders of a project that uses it.
    traces: &'static [&'static str],
    programs: &'static [&'static str],
    /// What the user must do before it starts a project's server. We never do it for them.
    pub trust_step: &'static str,
}

const MCP_JSON: &[Registry] = &[Registry::json(".mcp.json", "mcpServers", Strict, Style::Claude)];
const CURSOR: &[Registry] =
    &[Registry::json(".cursor/mcp.json", "mcpServers", CommentsAndCommas, Style::Plain)];

/// What only the Python server's installer wrote.
pub(crate) static RETIRED_REGISTRY: Registry =
    Registry::json(".vscode/mcp.json", "servers", CommentsAndCommas, Style::VsCode);
pub(crate) const RETIRED_INSTRUCTIONS: &str = ".aider/instructions.md";

pub static CLIENTS: &[Client] = &[
    Client {
        name: "claude-code",
        registries: &[MCP_JSON],
        traces: &[".claude", "CLAUDE.md"],
        programs: &["claude"],
        trust_step: "start it here, and approve the server trw when it asks",
    },
    Client {
        name: "copilot",
        registries: &[MCP_JSON],
        traces: &[".github/copilot-instructions.md"],
        programs: &["copilot"],
        trust_step: "start it here and trust the folder; until then it skips the server in silence",
    },
    Client {
        name: "cursor-ide",
        registries: &[CURSOR],
        traces: &[".cursor"],
        programs: &["cursor"],
        trust_step: "enable the server trw once, in the MCP settings",
    },
    Client {
        name: "cursor-cli",
        registries: &[CURSOR],
        traces: &[".cursor/cli.json"],
        programs: &["cursor-agent"],
        trust_step: "approve the server trw when it asks, or pass --approve-mcps",
    },
    Client {
        name: "opencode",
        registries: &[&[
            Registry::json("opencode.jsonc", "mcp", CommentsAndCommas, Style::OpenCode),
            Registry::json("opencode.json", "mcp", CommentsAndCommas, Style::OpenCode),
        ]],
        traces: &[".opencode", "opencode.json", "opencode.jsonc"],
        programs: &["opencode"],
        trust_step: "start it here; it needs no approval",
    },
    Client {
        name: "codex",
        registries: &[&[Registry::toml(".codex/config.toml", "mcp_servers", Style::Codex)]],
        traces: &[".codex"],
        programs: &["codex"],
        trust_step: "start it here and trust the project; until then it ignores .codex/config.toml",
    },
    Client {
        name: "antigravity-cli",
        // TRW documents the first, and users report that the second is the one read.
        registries: &[
            &[Registry::json(
                ".antigravitycli/settings.json",
                "mcpServers",
                CommentsAndCommas,
                Style::Plain,
            )],
            &[Registry::json(
                ".agents/mcp_config.json",
                "mcpServers",
                CommentsAndCommas,
                Style::Plain,
            )],
        ],
        traces: &[".antigravitycli", ".agents/mcp_config.json"],
        programs: &["agy", "antigravity"],
        trust_step: "start it here, and allow the server trw if it asks",
    },
    Client {
        name: "gemini-cli",
        registries: &[&[Registry::json(
            ".gemini/settings.json",
            "mcpServers",
            Comments,
            Style::Plain,
        )]],
        traces: &[".gemini", "GEMINI.md"],
        programs: &["gemini"],
        trust_step: "start it in this very folder, not below it, and trust the folder when it asks",
    },
];

impl Client {
    pub(crate) fn instructions(&self) -> &'static str {
        trw_instructions::file_of(self.name).expect("every client has one")
    }

    /// What shows that this client is in use, if anything does.
    pub fn sign_of_use(&self, project: &Folder) -> Option<String> {
        let trace = self.traces.iter().find(|trace| project.absolute(trace).exists());
        let program = || self.programs.iter().find(|program| which::which(program).is_ok());
        trace
            .map(|trace| (*trace).to_owned())
            .or_else(|| program().map(|program| format!("{program} on PATH")))
    }

    pub fn reads(&self, registry: &Registry) -> bool {
        self.registries.iter().any(|group| group.contains(registry))
    }
}

/// The clients whose config has our entry, or names us and cannot be read. Of those that share a config, the ones
/// whose instruction file has a block, or else the first.
pub fn clients_set_up_in(project: &Folder) -> Vec<&'static Client> {
    let has_block = |client: &&Client| {
        let text = read_text(project, client.instructions()).ok().flatten().unwrap_or_default();
        trw_instructions::has_block(&text)
    };
    let mut clients = Vec::new();
    for (registry, _) in registrations(project) {
        let readers = || CLIENTS.iter().filter(|client| client.reads(registry));
        let chosen = readers()
            .filter(has_block)
            .chain(readers().take(usize::from(!readers().any(|client| has_block(&client)))));
        clients.extend(chosen.filter(|client| !clients.contains(client)).collect::<Vec<_>>());
    }
    clients
}

/// Each file once.
pub(crate) fn all_registries() -> Vec<&'static Registry> {
    let mut all: Vec<_> =
        CLIENTS.iter().flat_map(|client| client.registries).copied().flatten().collect();
    all.dedup();
    all.push(&RETIRED_REGISTRY);
    all
}
