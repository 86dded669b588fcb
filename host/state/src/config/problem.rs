//! What is wrong with the config, and where.

use std::fmt;

use serde::Serialize;

/// Where a value was written.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Place {
    /// A file, a variable or a flag.
    pub file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Problem {
    #[serde(flatten)]
    pub place: Place,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    pub message: String,
}

pub(super) const FILE: &str = ".trw/config.yaml";
pub(super) const USER_FILE: &str = "~/.trw/config.yaml";

impl Place {
    pub fn is_the_projects(&self) -> bool {
        self.file == FILE
    }

    /// Whether the value is meant for every project.
    pub fn is_the_users(&self) -> bool {
        self.file == USER_FILE
    }
}

impl Problem {
    pub fn in_file(file: &str, message: impl Into<String>) -> Self {
        Self {
            place: Place { file: file.to_owned(), line: None },
            key: None,
            message: message.into(),
        }
    }

    pub fn at(place: &Place, key: &str, message: impl Into<String>) -> Self {
        Self {
            place: place.clone(),
            key: Some(key.chars().take(100).collect()),
            message: message.into(),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.fmt(f)?;
        if let Some(key) = &self.key {
            write!(f, ": {key}")?;
        }
        write!(f, ": {}", self.message)
    }
}
