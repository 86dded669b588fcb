//! Gets the manifest of a component that is new to us, and holds it to what every client needs.

use std::sync::Arc;

use serde_json::json;
use trw_manifest::{Capability, Effect, Limits, Manifest, PackName, TaskType, ToolSpec};
use trw_sandbox::{Described, Sandbox};

use crate::arguments;

/// What the operator says of a plain component, which says nothing of itself.
#[derive(Debug, Clone)]
pub struct PlainChoices {
    pub name: PackName,
    pub version: semver::Version,
    pub task_types: Vec<TaskType>,
    pub capabilities: Vec<Capability>,
}

impl PlainChoices {
    /// With no task type and no capability.
    pub fn named_after(stem: &str) -> Self {
        let name: String = stem
            .to_lowercase()
            .chars()
            .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })
            .collect();
        let name = name.parse().unwrap_or_else(|_| "component".parse().expect("a valid name"));
        Self {
            name,
            version: semver::Version::new(0, 0, 0),
            task_types: Vec::new(),
            capabilities: Vec::new(),
        }
    }

    fn manifest(self, tools: Vec<ToolSpec>) -> Manifest {
        let mut manifest = Manifest {
            name: self.name,
            version: self.version,
            description: "A plain component".into(),
            task_types: self.task_types,
            capabilities: self.capabilities,
            resident: false,
            limits: Limits::default(),
            settings: None,
            workspace_markers: Vec::new(),
            tools,
            prompts: Vec::new(),
            resources: Vec::new(),
        };
        let lists = manifest.dirs().map(|dir| {
            (dir.setting.clone(), json!({"type": "array", "items": {"type": "string"}}))
        });
        let schema =
            json!({"type": "object", "properties": lists.collect::<trw_manifest::Object>()});
        manifest.settings =
            schema.as_object().filter(|_| manifest.dirs().next().is_some()).cloned();
        // Nobody has said that its functions only read.
        if manifest
            .routes()
            .flat_map(|route| &route.methods)
            .any(|method| method != "GET" && method != "HEAD")
        {
            manifest.tools.iter_mut().for_each(|tool| tool.effect = Effect::Record);
        }
        manifest
    }
}

/// With whether the component is a plain one. An error continues a sentence that begins with its name.
pub async fn manifest_of(
    sandbox: &Arc<Sandbox>,
    wasm: Arc<[u8]>,
    if_plain: PlainChoices,
) -> Result<(Manifest, bool), String> {
    let (manifest, is_plain) =
        match sandbox.describe(wasm).await.map_err(|fault| fault.to_string())? {
            Described::Pack(manifest) => (*manifest, false),
            Described::Plain(tools) => (if_plain.manifest(tools), true),
        };
    match manifest.flaw().or_else(|| schema_flaw(&manifest)) {
        Some(flaw) => Err(format!("cannot be loaded: {flaw}")),
        None => Ok((manifest, is_plain)),
    }
}

/// Compiles each schema, which is too slow for start-up and so is done when a pack is locked.
fn schema_flaw(manifest: &Manifest) -> Option<String> {
    let of_tools = manifest.tools.iter().map(|tool| (tool.name.as_str(), &tool.input_schema));
    let of_prompts =
        manifest.prompts.iter().map(|prompt| (prompt.name.as_str(), &prompt.input_schema));
    let mut all = of_tools
        .chain(of_prompts)
        .chain(manifest.settings.iter().map(|schema| ("settings", schema)));
    all.find_map(|(name, schema)| {
        Some(format!("{name} has an invalid schema: {}", arguments::compile(schema).err()?))
    })
}
