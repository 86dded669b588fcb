//! Blanks a secret out of an answer, in any spelling that JSON, a URL or HTML gives it.

/// JSON within JSON doubles each backslash, and a URL within a URL escapes each `%` again.
const MOST_REPEATS: usize = 8;

/// Keeps the length, so that `Content-Length` stays true.
pub(crate) fn blank(bytes: &mut [u8], secret: &str) {
    let Some(first) = secret.bytes().next() else { return };
    let (mut ends, mut next) = (Vec::new(), Vec::new());
    for start in 0..bytes.len() {
        if bytes[start] != first && !b"\\%&".contains(&bytes[start]) {
            continue;
        }
        // A `%` in the secret may stand for itself or begin its own escape, so there can be several.
        ends.push(start);
        for c in secret.chars() {
            for end in ends.drain(..) {
                next.extend(after(c, &bytes[end..]).map(|rest| bytes.len() - rest.len()));
            }
            next.sort_unstable();
            next.dedup();
            std::mem::swap(&mut ends, &mut next);
            if ends.is_empty() {
                break;
            }
        }
        if let Some(end) = ends.drain(..).next_back() {
            bytes[start..end].fill(b'*');
        }
    }
}

/// What is left of `text` after each spelling of `c` with which it begins.
fn after(c: char, text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let (mut bytes, mut units) = ([0; 4], [0; 2]);
    let bytes = c.encode_utf8(&mut bytes).as_bytes();
    let in_json = c.encode_utf16(&mut units).iter().try_fold(text, |text, unit| {
        after_number(after_backslashes(text)?.strip_prefix(b"u")?, 4, 16, (*unit).into())
    });
    let in_url = bytes.iter().try_fold(text, |text, byte| {
        let text = text.strip_prefix(b"%")?;
        let depths = std::iter::successors(Some(text), |text| text.strip_prefix(b"25"));
        depths.take(MOST_REPEATS).find_map(|text| after_number(text, 2, 16, (*byte).into()))
    });
    let escaped = after_backslashes(text).filter(|_| c.is_ascii_punctuation());
    [
        text.strip_prefix(bytes),
        text.strip_prefix(b"+").filter(|_| c == ' '),
        escaped.and_then(|rest| if c == '\\' { Some(rest) } else { rest.strip_prefix(bytes) }),
        text.strip_prefix(br"\\").filter(|_| c == '\\'),
        in_json,
        in_url,
        after_entity(c, text),
    ]
    .into_iter()
    .flatten()
}

fn after_backslashes(text: &[u8]) -> Option<&[u8]> {
    let count = text.iter().take(MOST_REPEATS).take_while(|byte| **byte == b'\\').count();
    (count > 0).then(|| &text[count..])
}

fn after_number(text: &[u8], digits: usize, radix: u32, wanted: u32) -> Option<&[u8]> {
    let (number, rest) = text.split_at_checked(digits)?;
    (u32::from_str_radix(str::from_utf8(number).ok()?, radix) == Ok(wanted)).then_some(rest)
}

fn after_entity(c: char, text: &[u8]) -> Option<&[u8]> {
    let text = text.strip_prefix(b"&")?;
    let length = text.iter().take(10).position(|byte| *byte == b';')?;
    let is_it = match (&text[..length], c) {
        ([b'#', b'x' | b'X', digits @ ..], _) => {
            after_number(digits, digits.len(), 16, c.into()).is_some()
        }
        ([b'#', digits @ ..], _) => after_number(digits, digits.len(), 10, c.into()).is_some(),
        (b"amp", '&') | (b"lt", '<') | (b"gt", '>') | (b"quot", '"') | (b"apos", '\'') => true,
        _ => false,
    };
    is_it.then(|| &text[length + 1..])
}

#[cfg(test)]
mod tests {
    use super::blank;

    #[test]
    fn a_secret_is_blanked_in_every_spelling_and_nothing_else_is() {
        for (secret, echo, is_it) in [
            ("a/b+c=", "a/b+c=", true),
            ("a/b+c=", r"a\/b\u002Bc\u003d", true),
            ("a/b+c=", r"\u0061\\\/b\\u002bc=", true),
            ("a/b+c=", "a%2Fb%2bc%3D", true),
            ("a/b+c=", "a%252Fb%252Bc%253D", true),
            ("a/b+c&", "a&#x2F;b&#43;c&amp;", true),
            (r#"/\"%é"#, r#"\/\\\"%25%C3%A9"#, true),
            ("a/b+c=", "a%2Eb+c=", false),
            ("a/b+c=", r"a\/b+c", false),
            ("", "a", false),
        ] {
            let mut bytes = format!("[{echo}] {echo}").into_bytes();
            blank(&mut bytes, secret);
            let left = if is_it { "*".repeat(echo.len()) } else { echo.to_owned() };
            assert_eq!(String::from_utf8(bytes).unwrap(), format!("[{left}] {left}"));
        }
    }
}
