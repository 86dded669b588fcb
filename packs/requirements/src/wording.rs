//! Words that keep a requirement from being tested.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::markdown::{Block, Kind};
use crate::topic::{has_any, spaced};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flaw {
    /// Names a quality without a measure. A number in the sentence excuses it.
    Unmeasured,
    Subjective,
    Loophole,
    OpenEnded,
    Absolute,
    Placeholder,
}

const PHRASES: [(Flaw, &str); 6] = [
    (
        Flaw::Unmeasured,
        "fast, quick, quickly, promptly, timely, instantly, efficient, efficiently, performant, scalable, responsive, reliable, reliably, robust, lightweight, minimal, high performance, high-performance, low latency, highly available, high availability, frequently, regularly, periodically, several, a large number",
    ),
    (
        Flaw::Subjective,
        "user-friendly, user friendly, intuitive, intuitively, easy, easily, easy-to-use, seamless, seamlessly, smooth, smoothly, flexible, gracefully, adequate, adequately, appropriate, appropriately, reasonable, reasonably, sufficient, sufficiently, acceptable, properly, optimal, best practices, industry-standard, industry standard, state-of-the-art, well-documented, visually appealing",
    ),
    (
        Flaw::Loophole,
        "if possible, where possible, when possible, whenever possible, as possible, if necessary, if needed, as needed, as necessary, as appropriate, where applicable, where practical, if feasible, ideally, preferably, might, try to",
    ),
    (Flaw::OpenEnded, "etc, and so on, and/or, not limited to, and more, various"),
    (
        Flaw::Absolute,
        "bug-free, error-free, never fail, never fails, never crash, always available, all possible, any device, all browsers, completely secure, fully secure, future-proof",
    ),
    (
        Flaw::Placeholder,
        "TBD, TBC, TODO, FIXME, to be determined, to be decided, to be defined, needs clarification, lorem ipsum",
    ),
];

/// A number after one of these names something, and measures nothing.
const NUMBERED: &str = "section, chapter, clause, paragraph, appendix, annex, figure, fig, table, step, phase, sprint, milestone, release, version, priority, requirement, story, issue, ticket, see, iso, rfc";
const STATES: &str = "doing, done, progress, inprogress, wip, blocked, backlog";

impl Flaw {
    pub(crate) fn advice(self) -> &'static str {
        match self {
            Self::Unmeasured => "has no measure; give a number and the conditions",
            Self::Subjective => "is a matter of opinion; say what can be observed",
            Self::Loophole => "lets anything pass; say when it applies",
            Self::OpenEnded => "leaves the cases open; list them",
            Self::Absolute => "cannot be shown by any test; set a bound",
            Self::Placeholder => "is still to be written",
        }
    }
}

type Phrase = (Flaw, &'static str);

/// By first word, in lower case.
static LOOKUP: LazyLock<HashMap<String, Vec<Phrase>>> = LazyLock::new(|| {
    let mut lookup = HashMap::<_, Vec<_>>::new();
    for (flaw, phrases) in PHRASES {
        for phrase in phrases.split(", ") {
            lookup
                .entry(phrase.split(' ').next().unwrap_or(phrase).to_lowercase())
                .or_default()
                .push((flaw, phrase));
        }
    }
    lookup
});

struct Word<'a> {
    text: &'a str,
    line: usize,
    /// The character before it.
    after: Option<char>,
}

impl Word<'_> {
    fn is_among(&self, words: &str) -> bool {
        has_any(&spaced(self.text), words)
    }

    /// The digits of an id make none.
    fn is_number(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }
}

pub(crate) struct Found {
    pub(crate) flaw: Flaw,
    pub(crate) phrase: &'static str,
    pub(crate) line: usize,
}

pub(crate) fn has_placeholder(block: &Block) -> bool {
    flaws(block).iter().any(|found| found.flaw == Flaw::Placeholder)
}

pub(crate) fn flaws(block: &Block) -> Vec<Found> {
    let mut all = Vec::new();
    for sentence in sentences(block) {
        let has_number = has_measure(&sentence);
        let mut at = 0;
        while let Some(word) = sentence.get(at) {
            let phrases = LOOKUP.get(&word.text.to_lowercase()).into_iter().flatten();
            let found = { phrases }.find(|(flaw, phrase)| stands_at(&sentence, at, phrase, *flaw));
            if let Some(&(flaw, phrase)) =
                found.filter(|(flaw, _)| *flaw != Flaw::Unmeasured || !has_number)
            {
                all.push(Found { flaw, phrase, line: word.line });
            }
            at += found.map_or(1, |(_, phrase)| phrase.split(' ').count());
        }
    }
    all
}

/// Whether it has a number other than its own, or that of something to which it refers.
fn has_measure(sentence: &[Word<'_>]) -> bool {
    let is_capitalised = |word: &Word<'_>| {
        word.text.starts_with(char::is_uppercase)
            && !word.text.chars().skip(1).any(char::is_uppercase)
    };
    let opening = sentence.iter().take_while(|word| word.is_number()).count();
    let own = if sentence.get(opening).is_some_and(is_capitalised) { opening } else { 0 };
    let mut refers = false;
    sentence[own..].iter().any(|word| {
        let goes_on = refers && matches!(word.after, Some(' ' | '\n' | '.'));
        refers = if word.is_number() {
            goes_on || matches!(word.after, Some('§' | '#' | '['))
        } else {
            // As in "sections 3.1 and 4".
            word.is_among(NUMBERED) || (goes_on && word.text == "and")
        };
        word.is_number() && !refers
    })
}

/// As in "status TODO", "TODO, DOING or DONE" and "a TODO list".
fn names_a_state(sentence: &[Word<'_>], at: usize) -> bool {
    let counts = |word: &&Word<'_>| !["or", "and", "to", "in", "In", "IN"].contains(&word.text);
    let (before, after) =
        (sentence[..at].iter().rfind(counts), sentence[at + 1..].iter().find(counts));
    let is_near = |word: &Word<'_>| word.after != Some('\t');
    (is_near(&sentence[at])
        && before.is_some_and(|word| {
            word.is_among(STATES) || word.is_among("status, state, column, marked")
        }))
        || after.is_some_and(|word| is_near(word) && word.is_among(STATES))
        || (before.is_some_and(|word| word.is_among("a, the, each, every, their"))
            && after.is_some_and(|word| {
                word.is_among("list, item, app, comment, column, status, state")
            }))
}

/// A capital within a sentence makes a name, as in "the Quick Add button", and a "todo" is a thing.
fn stands_at(sentence: &[Word<'_>], at: usize, phrase: &str, flaw: Flaw) -> bool {
    let is_term = match phrase {
        "fast" => at > 0 && sentence[at - 1].text.to_lowercase().starts_with("fail"),
        "TODO" => names_a_state(sentence, at),
        _ => false,
    };
    let matches = |(nth, own): (usize, &str)| {
        sentence.get(at + nth).is_some_and(|word| {
            let ignores_case =
                (at + nth == 0 || flaw == Flaw::Placeholder) && own.starts_with(char::is_lowercase);
            word.text == own || (ignores_case && word.text.eq_ignore_ascii_case(own))
        })
    };
    !is_term && phrase.split(' ').enumerate().all(matches)
}

/// Without code and quotations, which are names and messages. A row is one sentence, because its
/// measure often has a cell of its own.
fn sentences(block: &Block) -> Vec<Vec<Word<'_>>> {
    let text = if block.kind == Kind::Code { "" } else { block.text.as_str() };
    let (mut all, mut line, mut quote) = (vec![Vec::new()], block.line, None);
    let is_gap = |c: char| !c.is_alphanumeric() && !"-/_".contains(c);
    let mut end = 0;
    for piece in text.split_inclusive(is_gap) {
        end += piece.len();
        let (word, gap) =
            (piece.trim_end_matches(is_gap), piece.chars().next_back().filter(|c| is_gap(*c)));
        if quote.is_none() && word.contains(char::is_alphanumeric) {
            let after = text[..end - piece.len()].chars().next_back();
            all.last_mut().expect("never empty").push(Word { text: word, line, after });
        }
        let rest = &text[end..];
        match gap {
            Some('\n') => line += 1,
            Some(mark) if quote == Some(mark) => quote = None,
            Some(mark @ ('`' | '"')) if quote.is_none() && rest.contains(mark) => {
                quote = Some(mark)
            }
            Some('.' | '!' | '?')
                if rest.starts_with(char::is_whitespace) && !matches!(block.kind, Kind::Row(_)) =>
            {
                all.push(Vec::new())
            }
            _ => {}
        }
    }
    all
}
