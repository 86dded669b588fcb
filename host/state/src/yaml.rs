//! The one place where YAML is parsed and written.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Far above any real config, run or learning.
pub(crate) const MAX_BYTES: u64 = 1 << 20;

#[derive(Debug)]
pub struct YamlError {
    pub(crate) line: Option<u64>,
    /// Never quotes the file, which may hold a key.
    pub(crate) message: String,
}

impl std::fmt::Display for YamlError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, YamlError> {
    // As YAML 1.2, which the Python server writes: a bare `no` there is a word.
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_reader_with_options(bytes, options).map_err(|error| YamlError {
        line: error.location().map(|location| location.line()),
        message: error.render_with_formatter(&serde_saphyr::UserMessageFormatter),
    })
}

pub fn to_yaml(value: &impl Serialize) -> String {
    serde_saphyr::to_string(value).expect("our records have only string keys")
}

/// JSON parsers refuse the byte order mark that some editors add.
pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes)
}
