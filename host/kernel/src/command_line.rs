//! How a call is spelt for a person to type.

use serde_json::Value;
use trw_manifest::Object;

use crate::Tool;
use crate::context::Context;

/// `trw-mcp` has these for itself.
const TAKEN: [&str; 18] = [
    "allow-writes",
    "args",
    "debug",
    "deny-tools",
    "dry-run",
    "help",
    "host",
    "http",
    "json",
    "no-token",
    "pack",
    "port",
    "quiet",
    "stateless",
    "stdio",
    "tool-resolution-mode",
    "verbose",
    "workspace",
];

/// The long flag of an argument or a setting. One that has none is given in `--args`, or in the config.
pub fn flag_of(name: &str) -> Option<String> {
    let flag = name.replace('_', "-");
    let is_usable = flag.starts_with(|first: char| first.is_ascii_alphabetic())
        && flag != "yes"
        && !TAKEN.contains(&flag.as_str());
    is_usable.then_some(flag)
}

/// It has no `--yes`, so that the person is shown the plan and asked.
pub(crate) fn for_a_person(context: &Context, tool: &Tool, arguments: &Object) -> String {
    let mut words = vec!["trw-mcp".to_owned()];
    words.extend(
        context
            .view
            .project()
            .map(|project| format!("--workspace={}", project.folder().root().display())),
    );
    words.extend(context.kernel.pack_flags.clone());
    words.extend(["call".to_owned(), tool.name.to_string()]);
    let mut others = Object::new();
    for (name, value) in arguments {
        let kind = tool
            .input_schema
            .get("properties")
            .and_then(|all| all.get(name)?.get("type")?.as_str());
        match (flag_of(name), kind, value) {
            (Some(flag), Some("string"), Value::String(text))
                if !text.contains(char::is_control) =>
            {
                words.push(format!("--{flag}={text}"))
            }
            (Some(flag), Some("boolean" | "integer" | "number"), _) => {
                words.push(format!("--{flag}={value}"))
            }
            _ => drop(others.insert(name.clone(), value.clone())),
        }
    }
    words.extend(
        context
            .open_run()
            .filter(|_| context.uses_run(tool))
            .map(|run| format!("--run-id={}", run.id)),
    );
    words.extend((!others.is_empty()).then(|| format!("--args={}", Value::Object(others))));
    let quoted = |word: &String| match word.split_once('=') {
        Some((flag, value)) => {
            format!("{flag}={}", shlex::try_quote(value).expect("JSON and paths hold no NUL"))
        }
        None => word.clone(),
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

impl Context {
    fn uses_run(&self, tool: &Tool) -> bool {
        let reads_run = trw_manifest::Capability::Run(trw_manifest::Access::Read);
        tool.pack().is_some_and(|pack| pack.manifest().declares(&reads_run))
    }
}
