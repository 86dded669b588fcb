//! The folders and hosts outside the workspace that a pack asks for.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Folders to read, which one of the pack's settings names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dir {
    /// Its value is a path, or a list of paths.
    pub setting: String,
    /// Tried while the setting is unset. Each may begin with `~`, or with `{config}`, the system's
    /// folder for the settings of applications.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub defaults: Vec<String>,
    /// If the setting names a file, nothing is opened and the pack is left to say what is wrong.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub tolerates_file: bool,
}

/// Requests that a pack may send: over HTTPS, or over plain HTTP to loopback.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Route {
    /// `api.example.com`, `*.example.com`, `localhost:8080`, or `$name` for a setting whose value is a
    /// URL or a list of URLs.
    pub host: String,
    pub methods: Vec<String>,
    /// If there are any, only these. One may end in `*`. They continue the path of a setting's URL.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
}

/// A credential that the host puts into each request to one host.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Secret {
    /// A variable. If it is unset, the value comes from `.trw/credentials.yaml`, under this name in
    /// lower case and without `trw_`.
    pub name: String,
    /// As in a [`Route`].
    pub host: String,
    /// The header whose whole value it is. Without one it goes as `Authorization: Bearer`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub header: Option<String>,
}

fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| (*text).to_owned()).collect()
}

/// Whether it has only ASCII letters, digits and `others`, and is not empty.
pub fn is_made_of(text: &str, others: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}

fn host_flaw(host: &str) -> Option<String> {
    let (name, port) =
        host.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).unwrap_or((host, "443"));
    let is_good = port.parse::<u16>().is_ok()
        && name.split('.').all(|label| !label.is_empty())
        && match name.strip_prefix("*.") {
            // `*.com` would be most of the web.
            Some(domain) => domain.contains('.') && is_made_of(domain, ".-"),
            None => is_made_of(name.strip_prefix('$').unwrap_or(name), ".-_:[]"),
        };
    (!is_good).then(|| {
        format!("{host:?} is not a host; write api.example.com, *.example.com or $setting")
    })
}

impl Dir {
    pub fn new(setting: &str, defaults: &[&str]) -> Self {
        Self { setting: setting.to_owned(), defaults: owned(defaults), tolerates_file: false }
    }
}

impl Route {
    pub fn new(host: &str, methods: &[&str]) -> Self {
        Self { host: host.to_owned(), methods: owned(methods), paths: Vec::new() }
    }

    #[must_use]
    pub fn only(self, paths: &[&str]) -> Self {
        Self { paths: owned(paths), ..self }
    }

    pub(crate) fn flaw(&self) -> Option<String> {
        const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
        let are_known = self.methods.iter().all(|method| METHODS.contains(&method.as_str()));
        host_flaw(&self.host).or_else(|| {
            (self.methods.is_empty() || !are_known).then(|| {
                format!("the methods for {} must be some of {}", self.host, METHODS.join(", "))
            })
        })
    }
}

impl Secret {
    pub fn bearer(name: &str, host: &str) -> Self {
        Self { name: name.to_owned(), host: host.to_owned(), header: None }
    }

    pub(crate) fn flaw(&self) -> Option<String> {
        let is_good = is_made_of(&self.name, "_")
            && self.header.as_ref().is_none_or(|name| is_made_of(name, "-_"));
        host_flaw(&self.host).or_else(|| {
            (!is_good).then(|| format!("the secret {:?} has a malformed name or header", self.name))
        })
    }
}

impl fmt::Display for Dir {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "what the setting {} names", self.setting)?;
        if self.defaults.is_empty() {
            Ok(())
        } else {
            write!(f, ", else {}", self.defaults.join(" and "))
        }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.methods.join(","), self.host)?;
        self.paths.iter().try_for_each(|path| write!(f, " {path}"))
    }
}

impl fmt::Display for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", self.name, self.host)
    }
}
