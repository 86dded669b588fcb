//! Turns an author's functions into the component's `describe` and `call`.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use trw_manifest::{Capability, Effect, Limits, Object, input_schema};

use crate::bindings::exports::trw::pack::tools::{Failure, Reply};
use crate::{Error, Result};

/// Declares the pack. Its version and description come from `Cargo.toml`.
///
/// `name` and `tools` come first; the rest are optional, in this order:
///
/// | Key | Default | Meaning |
/// |---|---|---|
/// | `prompts` | none | functions marked `#[prompt]` |
/// | `resources` | none | functions marked `#[resource]` |
/// | `task_types` | none | runs of these types get the tools; with none, they are unlocked singly |
/// | `capabilities` | none | each [`Capability`] that the tools use |
/// | `settings` | none | the struct that [`host::settings`](crate::host::settings) gives |
/// | `workspace_markers` | none | under `--pack`, names of files that mark a workspace |
/// | `resident` | `false` | keep statics between calls, for an index that can be rebuilt |
/// | `limits` | 256 MiB, 30 s | [`Limits`] for one call |
#[macro_export]
macro_rules! pack {
    (
        name: $name:literal,
        tools: [$($($tool:ident)::+),+ $(,)?]
        $(, prompts: [$($($prompt:ident)::+),* $(,)?])?
        $(, resources: [$($($resource:ident)::+),* $(,)?])?
        $(, task_types: [$($task_type:literal),* $(,)?])?
        $(, capabilities: [$($capability:expr),* $(,)?])?
        $(, settings: $settings:ty)?
        $(, workspace_markers: [$($marker:literal),* $(,)?])?
        $(, resident: $resident:literal)?
        $(, limits: $limits:expr)?
        $(,)?
    ) => {
        #[doc(hidden)]
        pub struct TrwPack;

        const _: () = {
            use $crate::__private::exports::trw::pack::tools::{Failure, Guest, Reply};
            use $crate::__private::{Entry, Pack};

            const ENTRIES: &[Entry] = &[
                $($($tool)::+::ENTRY,)+
                $($($($prompt)::+::ENTRY,)*)?
                $($($($resource)::+::ENTRY,)*)?
            ];

            impl Guest for TrwPack {
                fn describe() -> String {
                    Pack {
                        name: $name,
                        version: env!("CARGO_PKG_VERSION"),
                        description: env!("CARGO_PKG_DESCRIPTION"),
                        entries: ENTRIES,
                        task_types: &[$($($task_type),*)?],
                        capabilities: &[$($($capability),*)?],
                        settings: None$(.or(Some($crate::__private::input_schema::<$settings>())))?,
                        workspace_markers: &[$($($marker),*)?],
                        resident: None$(.or(Some($resident)))?.unwrap_or_default(),
                        limits: None$(.or(Some($limits)))?.unwrap_or_default(),
                    }
                    .describe()
                }

                fn call(name: String, arguments: String) -> ::core::result::Result<Reply, Failure> {
                    Entry::dispatch(ENTRIES, &name, &arguments)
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
    pub entries: &'a [Entry],
    pub task_types: &'a [&'a str],
    pub capabilities: &'a [Capability],
    pub settings: Option<Object>,
    pub workspace_markers: &'a [&'a str],
    pub resident: bool,
    pub limits: Limits,
}

pub struct Entry {
    pub name: &'static str,
    pub description: &'static str,
    pub kind: Kind,
    pub call: fn(&str) -> Result<Reply>,
}

pub enum Kind {
    Tool(Effect, fn() -> Object),
    Prompt(fn() -> Object),
    Resource { uri: &'static str, media_type: &'static str },
}

impl Pack<'_> {
    /// Names stay unchecked text here: the host explains a bad one, where a guest could only trap.
    pub fn describe(&self) -> String {
        let (mut tools, mut prompts, mut resources) = (Vec::new(), Vec::new(), Vec::<Value>::new());
        for Entry { name, description, kind, .. } in self.entries {
            match kind {
                Kind::Tool(effect, schema) => tools.push(json!({
                    "name": name, "description": description, "effect": effect, "input_schema": schema(),
                })),
                Kind::Prompt(schema) => {
                    prompts.push(json!({"name": name, "description": description, "input_schema": schema()}));
                }
                Kind::Resource { uri, media_type } => resources.push(json!({
                    "uri": uri, "name": name, "description": description, "media_type": media_type,
                })),
            }
        }
        json!({
            "name": self.name,
            "version": self.version,
            "description": self.description,
            "task_types": self.task_types,
            "capabilities": self.capabilities,
            "settings": self.settings,
            "workspace_markers": self.workspace_markers,
            "resident": self.resident,
            "limits": self.limits,
            "tools": tools,
            "prompts": prompts,
            "resources": resources,
        })
        .to_string()
    }
}

impl Entry {
    fn answers_to(&self, name: &str) -> bool {
        match self.kind {
            Kind::Tool(..) => name == self.name,
            Kind::Prompt(_) => name.strip_prefix("prompt:") == Some(self.name),
            Kind::Resource { uri, .. } => name.strip_prefix("resource:") == Some(uri),
        }
    }

    pub fn dispatch(
        entries: &[Self],
        name: &str,
        arguments: &str,
    ) -> std::result::Result<Reply, Failure> {
        entries
            .iter()
            .find(|entry| entry.answers_to(name))
            .ok_or_else(|| Error::new("pack_failed", format!("The pack has no tool {name}.")))
            .and_then(|entry| (entry.call)(arguments))
            .map_err(Error::into_failure)
    }
}

pub fn schema_of<A: JsonSchema, R>(_function: fn(A) -> R) -> Object {
    input_schema::<A>()
}

pub fn invoke<A: DeserializeOwned, R>(function: fn(A) -> Result<R>, arguments: &str) -> Result<R> {
    function(
        serde_json::from_str(arguments)
            .map_err(|error| Error::invalid_arguments(error.to_string()))?,
    )
}
