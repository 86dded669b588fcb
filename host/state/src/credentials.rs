//! The values of the secrets that packs declare.

use serde_json::Value;
use trw_manifest::Object;

use crate::{Error, Project, Result, yaml};

const FILE: &str = ".trw/credentials.yaml";

impl Project {
    /// The variable `name`, else its entry in `.trw/credentials.yaml`.
    pub fn secret(project: Option<&Self>, name: &str) -> Result<Option<String>> {
        let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let of_variable = std::env::var(name).ok().and_then(|text| given(&text));
        let (None, Some(project)) = (&of_variable, project) else { return Ok(of_variable) };
        let bytes = project.folder.read(FILE, yaml::MAX_BYTES)?.unwrap_or_default();
        // The parser's own message might quote a key.
        let all = yaml::parse::<Option<Object>>(&bytes)
            .map_err(|_| Error::malformed(FILE, "expected lines of the form `name: value`"))?;
        let key = name.strip_prefix("TRW_").unwrap_or(name).to_lowercase();
        match all.unwrap_or_default().get(&key) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => Ok(given(text)),
            Some(_) => Err(Error::malformed(FILE, format!("put the value of {key} in quotes"))),
        }
    }
}
