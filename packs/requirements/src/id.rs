//! Identifiers such as `FR-001`, `NFR2.1` and `REQ-AUTH-03`.

const LONGEST: usize = 40;
/// Families that name requirements wherever they stand. Any other must prove itself by its use.
const OF_REQUIREMENTS: &[&str] =
    &["FR", "NFR", "REQ", "RQ", "BR", "UR", "SR", "US", "UC", "RF", "RNF"];
const OF_CHECKS: &[&str] = &["AC", "TC", "TEST", "SC"];
/// Documents, decisions, priorities and standards.
const OF_OTHER_THINGS: &[&str] = &[
    "PRD", "ADR", "RISK", "OQ", "Q", "P", "V", "UTF", "SHA", "AES", "RSA", "ISO", "RFC", "IEEE",
    "CVE", "TLS", "HTTP", "GPT",
];

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Id {
    /// `FR-AUTH` of `FR-AUTH-01.2`.
    pub(crate) family: String,
    /// Without leading zeros, so that `FR-01` is `FR1`.
    pub(crate) number: String,
}

impl Id {
    fn parse(token: &str) -> Option<Self> {
        let digits = token.strip_suffix(|c: char| c.is_ascii_lowercase()).unwrap_or(token);
        let head = digits.trim_end_matches(|c: char| c.is_ascii_digit() || ".-_".contains(c));
        let is_id = token.len() <= LONGEST
            && digits.ends_with(|c: char| c.is_ascii_digit())
            && head.starts_with(|c: char| c.is_ascii_uppercase())
            && head
                .chars()
                .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || "-_.".contains(c));
        let numbers = token[head.len()..].split(['.', '-', '_']).filter(|part| !part.is_empty());
        is_id.then(|| Self {
            family: head.replace(['_', '.'], "-"),
            number: numbers.map(|part| part.trim_start_matches('0')).collect::<Vec<_>>().join("."),
        })
    }

    /// The last part decides, as in `PRD-CORE-001-FR01`, or else the first, as in `FR-AUTH-01`.
    fn is_of(&self, families: &[&str]) -> bool {
        [self.family.split('-').next(), self.family.rsplit('-').next()]
            .iter()
            .flatten()
            .any(|part| families.contains(part))
    }

    pub(crate) fn is_usual(&self) -> bool {
        self.is_of(OF_REQUIREMENTS) && !self.is_of_a_check()
    }

    pub(crate) fn is_of_a_check(&self) -> bool {
        self.family.split('-').next().is_some_and(|first| OF_CHECKS.contains(&first))
    }

    pub(crate) fn could_be_of_a_requirement(&self) -> bool {
        self.is_usual() || !(self.is_of_a_check() || self.is_of(OF_OTHER_THINGS))
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Mention<'a> {
    pub(crate) id: Id,
    pub(crate) written: &'a str,
    pub(crate) at: usize,
}

impl Mention<'_> {
    pub(crate) fn end(&self) -> usize {
        self.at + self.written.len()
    }
}

pub(crate) fn mentions(text: &str) -> impl Iterator<Item = Mention<'_>> {
    let tokens = text
        .split(|c: char| !c.is_ascii_alphanumeric() && !".-_".contains(c))
        .flat_map(|token| token.split(".."));
    tokens.filter_map(move |token| {
        let written = token.trim_matches(['.', '-', '_']);
        Some(Mention {
            id: Id::parse(written)?,
            written,
            at: written.as_ptr().addr() - text.as_ptr().addr(),
        })
    })
}

/// The id with which a text begins, after any section number, and the rest of the text.
pub(crate) fn leading(text: &str) -> Option<(Mention<'_>, &str)> {
    let start = text.find(char::is_alphabetic)?;
    let opening = &text[..text.floor_char_boundary(start + 2 * LONGEST)];
    let mention = mentions(opening)
        .next()
        .filter(|first| first.at == start)
        .or_else(|| spelled_out(text, start))?;
    let rest = &text[mention.end()..];
    Some((mention, rest))
}

/// `Requirement 3` and `User Story 3`.
fn spelled_out(text: &str, at: usize) -> Option<Mention<'_>> {
    [("Requirement ", "REQ"), ("User Story ", "US")].into_iter().find_map(|(words, family)| {
        let rest = text[at..].strip_prefix(words)?;
        let number =
            rest.split(|c: char| !c.is_ascii_digit() && c != '.').next()?.trim_end_matches('.');
        Some(Mention {
            id: Id::parse(&format!("{family}{number}"))?,
            written: &text[at..at + words.len() + number.len()],
            at,
        })
    })
}

/// Whether this text between two ids makes a range of them.
pub(crate) fn joins_a_range(between: &str) -> bool {
    ["-", "–", "—", "..", "...", "…", "~", "to", "through"].contains(&between.trim())
}
