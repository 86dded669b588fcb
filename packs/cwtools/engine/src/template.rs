//! An inline script, cut into the parts that a call fills in.

use std::ops::Range;

use pdx_script::{Item, Shape, Sym};

use crate::origins::Piece;

enum Part {
    Text(Range<usize>),
    /// `$NAME$` or `$NAME|default$`. If it is not passed, `otherwise` stands in its place.
    Parameter {
        name: Sym,
        otherwise: Range<usize>,
    },
    /// `[[NAME]` or `[[!NAME]`.
    If {
        name: Sym,
        passed: bool,
    },
    EndIf,
}

pub(crate) struct Template(Vec<Part>);

fn name_length(text: &str) -> usize {
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

impl Template {
    /// Comments are left out, so that an argument of several lines cannot escape from one.
    pub(crate) fn new(text: &str) -> Self {
        let (mut parts, mut start, mut at) = (Vec::new(), 0, 0);
        // For each open bracket, whether it began conditional text.
        let (mut brackets, mut quoted) = (Vec::new(), false);
        while let Some(found) =
            text.as_bytes()[at..].iter().position(|byte| b"$#\"\\[]".contains(byte))
        {
            at += found;
            let rest = &text[at..];
            let (mut part, mut skipped) = (None, 0);
            match rest.as_bytes() {
                [b'\\', b'"', ..] => at += 1,
                [b'"', ..] => quoted = !quoted,
                [b'#', ..] if !quoted => skipped = rest.find('\n').unwrap_or(rest.len()),
                [b'$', ..] => {
                    (part, skipped) = Self::parameter(rest, at)
                        .map_or((None, 0), |(part, length)| (Some(part), length))
                }
                [b'[', ..] => {
                    (part, skipped) = Self::condition(rest)
                        .map_or((None, 0), |(part, length)| (Some(part), length));
                    brackets.push(part.is_some());
                }
                [b']', ..] if brackets.pop() == Some(true) => {
                    (part, skipped) = (Some(Part::EndIf), 1)
                }
                _ => {}
            }
            if skipped > 0 {
                parts.extend((start < at).then_some(Part::Text(start..at)).into_iter().chain(part));
                start = at + skipped;
            }
            at += skipped.max(1);
        }
        parts.push(Part::Text(start..text.len()));
        Self(parts)
    }

    fn parameter(rest: &str, at: usize) -> Option<(Part, usize)> {
        let name = &rest[1..=name_length(&rest[1..])];
        let close = 1 + rest[1..].find(['$', '\n'])?;
        let otherwise = match &rest.as_bytes()[1 + name.len()..=close] {
            b"$" if !name.is_empty() => at..at + close + 1,
            [b'|', .., b'$'] => at + name.len() + 2..at + close,
            _ => return None,
        };
        Some((Part::Parameter { name: Sym::new(name).folded(), otherwise }, close + 1))
    }

    fn condition(rest: &str) -> Option<(Part, usize)> {
        let inner = rest.strip_prefix("[[")?;
        let name = inner.strip_prefix('!').unwrap_or(inner);
        let (passed, length) = (name.len() == inner.len(), name_length(name));
        let after = name[length..].strip_prefix(']')?;
        Some((
            Part::If { name: Sym::new(&name[..length]).folded(), passed },
            rest.len() - after.len(),
        ))
    }

    /// The text for one call, or `None` if it would pass `limit` bytes. `first` is the piece that
    /// the template's first byte would be.
    pub(crate) fn fill(
        &self,
        text: &str,
        call: Item,
        first: Piece,
        pieces: &mut Vec<Piece>,
        limit: usize,
    ) -> Option<String> {
        let argument = |name| call.children().named(name).find(|argument| !argument.is_block());
        let mut filled = String::with_capacity(text.len());
        let mut append = |part: &str, template, offset: usize| {
            if !part.trim_ascii_start().is_empty() {
                let start = first.start + filled.len() as u32;
                pieces.push(Piece { start, template, offset: offset as u32, ..first });
            }
            filled.push_str(part);
            (filled.len() <= limit).then_some(())
        };
        let mut dropped_depth = 0;
        for part in &self.0 {
            match part {
                Part::If { name, passed }
                    if dropped_depth > 0 || argument(*name).is_some() != *passed =>
                {
                    dropped_depth += 1
                }
                Part::EndIf if dropped_depth > 0 => dropped_depth -= 1,
                Part::If { .. } | Part::EndIf => {}
                _ if dropped_depth > 0 => {}
                Part::Text(range) => append(&text[range.clone()], first.template, range.start)?,
                Part::Parameter { name, otherwise } => {
                    let Some(argument) = argument(*name) else {
                        append(&text[otherwise.clone()], first.template, otherwise.start)?;
                        continue;
                    };
                    let value = argument.value.text();
                    let offset = argument.value_start as usize
                        + usize::from(argument.shape == Shape::Quoted);
                    let mut from = 0;
                    for (escape, _) in value.match_indices("\\\"") {
                        append(&value[from..escape], Sym::default(), offset + from)?;
                        from = escape + 1;
                    }
                    append(&value[from..], Sym::default(), offset + from)?;
                }
            }
        }
        Some(filled)
    }
}
