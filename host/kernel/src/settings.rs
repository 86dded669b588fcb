//! Each pack's settings, held to its schema. A bad value costs that setting alone.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use trw_manifest::{Capability, Manifest, Object, PackName};
use trw_state::config::{Config, Problem};
use trw_state::{Trust, nearest};

use crate::catalog::Catalog;
use crate::failure::Result;
use crate::text::clip;
use crate::{Failure, arguments};

/// For a pack that has any: its settings, or the key that awaits trust.
pub(crate) struct Settings(BTreeMap<PackName, std::result::Result<Object, String>>);

impl Settings {
    pub(crate) fn new(
        config: &Config,
        catalog: &Catalog,
        trusted: Option<&Trust<'_>>,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let mut all = BTreeMap::new();
        for manifest in catalog.packs.values().map(|pack| pack.manifest()) {
            let needing_trust = config.needing_trust(&[manifest]);
            for (key, entry) in config.entries() {
                let Some((name, value)) = entry.setting.of_pack(manifest) else { continue };
                let is_in =
                    |listed: &[(&str, &Value)]| listed.iter().any(|(other, _)| *other == key);
                let settings =
                    all.entry(manifest.name.clone()).or_insert_with(|| Ok(Object::new()));
                if entry.place.is_the_projects()
                    && is_in(&needing_trust)
                    && !trusted.is_some_and(|trust| is_in(&trust.settings))
                {
                    *settings = Err(key.to_owned());
                }
                match (checked(manifest, name, value.clone()), settings) {
                    (Err(reason), _) => problems.push(Problem::at(&entry.place, key, reason)),
                    (Ok(value), Ok(settings)) => drop(settings.insert(name.to_owned(), value)),
                    _ => {}
                }
            }
        }
        Self(all)
    }

    pub(crate) fn of(&self, pack: &PackName) -> Result<Object> {
        let settings = self.0.get(pack).cloned().unwrap_or_else(|| Ok(Object::new()));
        settings.map_err(|key| {
            Failure::needs_trust(format!("The pack {pack} would use {key} of the project's config"))
                .step("Or they give it in ~/.trw/config.yaml, or as a flag of --pack: the only ways for a file that --pack names.")
        })
    }

    /// Whether the pack can now reach beyond this machine.
    pub(crate) fn reach_out(&self, pack: &Manifest, has_remote_site: bool) -> bool {
        let settings = self.0.get(&pack.name).and_then(|settings| settings.as_ref().ok());
        let routes = pack.routes().chain(pack.send_routes());
        (has_remote_site && pack.declares(&Capability::Environments))
            || trw_net::Policy::new(routes, [], settings.unwrap_or(&Object::new()))
                .leaves_this_machine()
    }
}

fn checked(pack: &Manifest, name: &str, mut value: Value) -> std::result::Result<Value, String> {
    let Some(schemas) = pack.setting_schemas() else { return Ok(value) };
    let Some(Value::Object(schema)) = schemas.get(name) else {
        return Err(match nearest(name, schemas.keys().map(String::as_str)) {
            Some(near) => format!("unknown setting; did you mean {near}?"),
            None => format!(
                "unknown setting; the pack has {}",
                crate::text::some_of(schemas.keys(), 20)
            ),
        });
    };
    arguments::mend(schema, &mut value);
    // As a member, so that a `$ref` still finds the definitions at the root.
    let mut whole = pack.settings.clone().unwrap_or_default();
    whole.shift_remove("required");
    let instance = json!({name: value});
    let validator = arguments::compile(&whole)?;
    validator
        .validate(&instance)
        .map_err(|fault| clip(&fault.masked().to_string(), 300).into_owned())?;
    Ok(value)
}
