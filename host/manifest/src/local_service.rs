//! Where a pack's loopback service is announced. `wit/local-service.wit` describes each member.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Object;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LocalService {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setting: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variable: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<String>,
    #[serde(default, skip_serializing_if = "Object::is_empty")]
    pub expect: Object,
    pub url_field: String,
    pub token_field: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workspace_field: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub workspace_variables: Vec<String>,
}

impl LocalService {
    /// The pack's settings that say where to look, and so need trust.
    pub fn settings(&self) -> Vec<&str> {
        self.setting.as_deref().into_iter().collect()
    }
}

impl fmt::Display for LocalService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let setting = self.setting.iter().map(|name| format!("the setting {name}"));
        let variable = self.variable.iter().map(|name| format!("${name}"));
        let places: Vec<_> = setting.chain(variable).chain(self.places.iter().cloned()).collect();
        write!(f, "announced in {}", places.join(", "))
    }
}
