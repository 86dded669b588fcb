//! The one place where YAML is parsed and written.

use serde::Serialize;
use serde::de::DeserializeOwned;
use trw_manifest::Object;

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
    // By default, a few lines of aliases may grow to 300 MB.
    let budget = serde_saphyr::budget! {
        max_events: 20_000 + bytes.len(),
        max_total_scalar_bytes: (1 << 20) + 4 * bytes.len(),
    };
    // As YAML 1.2, which the Python server writes: a bare `no` there is a word.
    let options =
        serde_saphyr::options! { strict_booleans: true, with_snippet: false, budget: budget };
    serde_saphyr::from_reader_with_options(bytes, options).map_err(|error| YamlError {
        line: error.location().map(|location| location.line()),
        message: error.render_with_formatter(&serde_saphyr::UserMessageFormatter),
    })
}

pub fn to_yaml(value: &impl Serialize) -> String {
    serde_saphyr::to_string(value).expect("our records have only string keys")
}

/// `record`, which was parsed from `original`, with some top-level keys set. Only their lines change,
/// so comments stay and git can merge; if that does not read back rightly, all is written afresh.
pub(crate) fn with_changes(original: &[u8], mut record: Object, changes: Object) -> String {
    let original = String::from_utf8_lossy(original);
    let newline = if original.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines: Vec<String> = original.lines().map(str::to_owned).collect();
    for (key, value) in changes {
        let start = lines
            .iter()
            .position(|line| line.strip_prefix(&key).is_some_and(|rest| rest.starts_with(':')));
        let span = start.map_or(lines.len()..lines.len(), |start| {
            let continuing = lines[start + 1..]
                .iter()
                .take_while(|line| line.is_empty() || line.starts_with([' ', '-']));
            start..start + 1 + continuing.count()
        });
        lines.splice(span, to_yaml(&serde_json::json!({&key: value})).lines().map(str::to_owned));
        record.insert(key, value);
    }
    let edited = lines.join(newline) + newline;
    if parse::<Object>(edited.as_bytes()).is_ok_and(|read| read == record) {
        edited
    } else {
        to_yaml(&record)
    }
}

/// JSON parsers refuse the byte order mark that some editors add.
pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn object(value: serde_json::Value) -> Object {
        serde_json::from_value(value).unwrap()
    }

    fn awkward_text() -> impl Strategy<Value = String> {
        let pieces = [
            " ",
            "  ",
            "\n",
            "\r",
            "\t",
            "#",
            ": ",
            "- ",
            "'",
            "\"",
            "\\",
            "|",
            ">",
            "~",
            "null",
            "no",
            "true",
            "1e3",
            "0x1f",
            "007",
            ".inf",
            "---",
            "...",
            "<<<<<<< x",
            "<<",
            "&a",
            "*a",
            "!",
            "%",
            "[",
            "{",
            ",",
            "\0",
            "\u{7f}",
            "\u{85}",
            "\u{a0}",
            "\u{2028}",
            "\u{feff}",
            "\u{ffff}",
            "界",
            "2027-01-02",
            "a long stretch of ordinary words that makes a writer think of folding",
        ];
        prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..7)
            .prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_reads_back_as_written_and_after_an_edit(first in awkward_text(), second in awkward_text()) {
            let record = object(json!({"a": first, "b": [second], "c": first}));
            let written = to_yaml(&record);
            prop_assert_eq!(&parse::<Object>(written.as_bytes()).unwrap(), &record);
            prop_assert!(!written.lines().any(|line| line.starts_with("<<<<<<<")));
            let edited = with_changes(written.as_bytes(), record, object(json!({"a": second, "d": first})));
            let expected = object(json!({"a": second, "b": [second], "c": first, "d": first}));
            prop_assert_eq!(parse::<Object>(edited.as_bytes()).unwrap(), expected);
        }
    }

    #[test]
    fn an_edit_leaves_the_other_lines_as_they_were() {
        let original = "# mine\r\ntags:\r\n- a\r\n- b\r\n# about status\r\nstatus: active\r\nodd:   'kept'  # why\r\n";
        let edited = with_changes(
            original.as_bytes(),
            parse(original.as_bytes()).unwrap(),
            object(json!({"tags": [], "status": "obsolete"})),
        );
        assert_eq!(
            edited,
            "# mine\r\ntags: []\r\n# about status\r\nstatus: obsolete\r\nodd:   'kept'  # why\r\n"
        );
    }
}
