//! Turns an author's functions into the component's `describe` and `call`.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use trw_manifest::{Capability, Effect, Limits, Object, input_schema};

use crate::bindings::exports::trw::pack::tools::{Failure, Output, Reply};
use crate::{Error, Result};

/// Declares the pack. Its version and description come from `Cargo.toml`.
///
/// `name` and `tools` come first; the rest are optional, in this order:
///
/// | Key | Default | Meaning |
/// |---|---|---|
/// | `task_types` | none | runs of these types get the tools; with none, they are unlocked singly |
/// | `capabilities` | none | each [`Capability`] that the tools use |
/// | `resident` | `false` | keep statics between calls, for an index that can be rebuilt |
/// | `limits` | 256 MiB, 30 s | [`Limits`] for one call |
#[macro_export]
macro_rules! pack {
    (
        name: $name:literal,
        tools: [$($($tool:ident)::+),+ $(,)?]
        $(, task_types: [$($task_type:literal),* $(,)?])?
        $(, capabilities: [$($capability:expr),* $(,)?])?
        $(, resident: $resident:literal)?
        $(, limits: $limits:expr)?
        $(,)?
    ) => {
        #[doc(hidden)]
        pub struct TrwPack;

        const _: () = {
            use $crate::__private::exports::trw::pack::tools::{Failure, Guest, Reply};
            use $crate::__private::{Pack, Tool};

            const TOOLS: &[Tool] = &[$($($tool)::+::TOOL),+];

            impl Guest for TrwPack {
                fn describe() -> String {
                    Pack {
                        name: $name,
                        version: env!("CARGO_PKG_VERSION"),
                        description: env!("CARGO_PKG_DESCRIPTION"),
                        tools: TOOLS,
                        task_types: &[$($($task_type),*)?],
                        capabilities: &[$($($capability),*)?],
                        resident: None$(.or(Some($resident)))?.unwrap_or_default(),
                        limits: None$(.or(Some($limits)))?.unwrap_or_default(),
                    }
                    .describe()
                }

                fn call(tool: String, arguments: String) -> ::core::result::Result<Reply, Failure> {
                    Tool::dispatch(TOOLS, &tool, &arguments)
                }
            }
        };

        // Native linkers reject a component's export names, and unit tests need no exports.
        #[cfg(target_arch = "wasm32")]
        $crate::__private::export_component!(TrwPack);
    };
}

pub struct Pack<'a> {
    pub name: &'a str,
    pub version: &'a str,
    pub description: &'a str,
    pub tools: &'a [Tool],
    pub task_types: &'a [&'a str],
    pub capabilities: &'a [Capability],
    pub resident: bool,
    pub limits: Limits,
}

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub effect: Effect,
    pub schema: fn() -> Object,
    pub call: fn(&str) -> Result<String>,
}

impl Pack<'_> {
    /// Names stay unchecked text here: the host explains a bad one, where a guest could only trap.
    pub fn describe(&self) -> String {
        let tools = self.tools.iter().map(|tool| {
            json!({
                "name": tool.name,
                "description": tool.description,
                "effect": tool.effect,
                "input_schema": (tool.schema)(),
            })
        });
        json!({
            "name": self.name,
            "version": self.version,
            "description": self.description,
            "task_types": self.task_types,
            "capabilities": self.capabilities,
            "resident": self.resident,
            "limits": self.limits,
            "tools": tools.collect::<Vec<_>>(),
        })
        .to_string()
    }
}

impl Tool {
    pub fn dispatch(
        tools: &[Self],
        name: &str,
        arguments: &str,
    ) -> std::result::Result<Reply, Failure> {
        tools
            .iter()
            .find(|tool| tool.name == name)
            .ok_or_else(|| Error::new("pack_failed", format!("The pack has no tool {name}.")))
            .and_then(|tool| (tool.call)(arguments))
            .map(|data| Reply::Output(Output { data, attachments: Vec::new() }))
            .map_err(Error::into_failure)
    }
}

pub fn schema_of<A: JsonSchema, R>(_tool: fn(A) -> R) -> Object {
    input_schema::<A>()
}

pub fn invoke<A: DeserializeOwned, R: Serialize>(
    tool: fn(A) -> Result<R>,
    arguments: &str,
) -> Result<String> {
    let arguments = serde_json::from_str(arguments)
        .map_err(|error| Error::invalid_arguments(error.to_string()))?;
    Ok(serde_json::to_string(&tool(arguments)?)?)
}
