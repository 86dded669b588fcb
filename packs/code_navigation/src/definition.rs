//! Recognises a line that defines something, by the keyword that most languages put first. It only
//! guides ranking, so a miss costs little.

const KEYWORDS: &[&str] = &[
    "fn",
    "def",
    "func",
    "function",
    "class",
    "struct",
    "enum",
    "trait",
    "interface",
    "type",
    "module",
    "macro_rules",
    "define",
];
const MODIFIERS: &[&str] = &[
    "pub",
    "crate",
    "super",
    "export",
    "default",
    "async",
    "unsafe",
    "const",
    "static",
    "public",
    "private",
    "protected",
    "internal",
    "abstract",
    "final",
    "sealed",
    "partial",
    "typedef",
];

pub(crate) fn defined_name(line: &str) -> Option<&str> {
    let line = line.trim_start();
    if !line.starts_with(|first: char| first.is_ascii_lowercase()) && !line.starts_with("#define") {
        return None;
    }
    // A Go method names its receiver first.
    if let Some(method) = line.strip_prefix("func (") {
        return words(method.split_once(')')?.1).next();
    }
    let mut words = words(line);
    let mut is_constant = false;
    let first = words.find(|word| {
        is_constant |= *word == "const";
        !MODIFIERS.contains(word)
    })?;
    match first {
        _ if KEYWORDS.contains(&first) => words.next(),
        _ if is_constant && !first.contains(char::is_lowercase) => Some(first),
        _ => None,
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_definition_gives_its_name_and_a_use_or_comment_does_not() {
        let cases = [
            ("    pub(crate) async fn load_all(x: u8) {", Some("load_all")),
            ("export default class Ledger extends Base {", Some("Ledger")),
            ("func (s *Server) Listen() error {", Some("Listen")),
            ("const MAX_BYTES: u64 = 1;", Some("MAX_BYTES")),
            ("#define PAGE 4096", Some("PAGE")),
            ("// fn old()", None),
            ("let x = load_all();", None),
        ];
        for (line, expected) in cases {
            assert_eq!(super::defined_name(line), expected, "{line}");
        }
    }
}
