//! Finds the paths of a machine in prose, and leaves relative paths, globs and routes alone.

/// Under these lie people's homes and projects. Other paths may as well be an API's routes.
const LOCAL_ROOTS: &str = "home Users root mnt media Volumes srv opt var tmp private repo work \
                           workspace workspaces data nfs scratch cygdrive";
const HOMES: &str = "home Users";
/// The same on every machine.
const SYSTEM_ROOTS: &str = "bin dev etc lib proc sbin sys usr";
const ROUTE_ROOTS: &str = "api rest graphql static assets public .well-known wp-json wp-admin \
                           wp-content admin auth oauth css js img images";
const METHODS: &str = "GET HEAD POST PUT PATCH DELETE";
/// After these, the sentence has gone on.
const PROSE: &str = "a an and are as at but by for from has if in into is it not of on or so than \
                     that the then to via vs was when with and/or";
const SEPARATORS: [char; 2] = ['/', '\\'];
/// No path goes on across these.
const DELIMITERS: &str = "\"`,;:|“”‘’«»„，。、；：（）「」";
const CLOSING_MARKS: [char; 6] = ['.', '!', '?', '*', '_', '…'];
const MOST_WORDS_IN_A_NAME: usize = 5;
/// How far from a slash its context is read.
const REACH: usize = 300;

/// How sure it is that a path begins at some place.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    Sure,
    /// As after `**` or `${ROOT}`, where only a known root shows a path to be absolute.
    Doubtful,
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|own| own == word)
}

/// A file's name stays, because a learning is often about that file.
pub(crate) fn without_local(text: &str) -> String {
    let (mut result, mut copied, mut next) = (String::new(), 0, 0);
    for (at, _) in text.char_indices() {
        if at < next || !is_absolute(&text[at..]) {
            continue;
        }
        let (before, rest) =
            (&text[text.floor_char_boundary(at.saturating_sub(REACH))..at], &text[at..]);
        let Some(start) = start(before, rest) else { continue };
        let whole = &rest[..length(before, rest)];
        let path = whole.trim_end_matches(CLOSING_MARKS);
        let is_bold = before.ends_with('*') && whole[path.len()..].contains('*');
        let is_requested =
            before.split_whitespace().next_back().is_some_and(|word| is_among(word, METHODS));
        let parts = parts(path);
        let name = file_name(&parts);
        let is_other_file = (start == Start::Sure || is_bold)
            && name.is_some()
            && !is_requested
            && !is_route(&parts)
            && !is_among(parts[0], SYSTEM_ROOTS);
        next = at + word_length(rest);
        if is_local(path) || is_other_file {
            result.extend([&text[copied..at], "<path>"]);
            result.extend(name.into_iter().flat_map(|name| ["/", name]));
            (copied, next) = (at + path.len(), at + path.len());
        }
    }
    result + &text[copied..]
}

fn is_absolute(text: &str) -> bool {
    match text.as_bytes() {
        [b'/', next, ..] => next.is_ascii_alphanumeric() || b"_.".contains(next) || *next >= 0x80,
        [b'~', rest @ ..] => rest.iter().find(|byte| !byte.is_ascii_lowercase()) == Some(&b'/'),
        [_, b':', b'/', b'/', ..] => false,
        [drive, b':', b'/' | b'\\', ..] => drive.is_ascii_alphabetic(),
        _ => [r"\\", "$HOME/", "${HOME}/"].iter().any(|start| text.starts_with(start)),
    }
}

fn start(before: &str, rest: &str) -> Option<Start> {
    let parts_words = |c: char| c.is_whitespace() || DELIMITERS.contains(c) || "'=".contains(c);
    let word = before.rsplit(parts_words).next().unwrap_or_default();
    let is_option = word.strip_prefix('-').is_some_and(|name| {
        !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphabetic())
    });
    let is_redirected = word.ends_with('>') && !word.contains('<');
    if word.is_empty() || word.ends_with(['(', '[', '{', '<']) || is_option || is_redirected {
        return Some(Start::Sure);
    }
    let scheme = before[..before.len() - word.len()].strip_suffix(':');
    if let (Some(scheme), Some(host)) = (scheme, word.strip_prefix('/')) {
        return match host.strip_prefix('/')? {
            "" | "/" => Some(Start::Sure),
            host if host.contains('/') || scheme.trim_end_matches('s').ends_with("http") => None,
            _ => Some(Start::Doubtful),
        };
    }
    let is_joined = word.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '.')
        && ![r"\n", r"\t"].iter().any(|escape| word.ends_with(escape));
    let is_within = rest.starts_with('/') && word.trim_start_matches('/').contains('/');
    (!is_joined && !is_within).then_some(Start::Doubtful)
}

/// Up to a space, a delimiter, or a bracket that was opened before.
fn word_length(text: &str) -> usize {
    let mut depth = 0;
    let ends = |(at, c): &(usize, char)| match c {
        ':' => !(*at == 1 && is_absolute(text)),
        '\'' => !text[at + 1..].starts_with(char::is_alphabetic),
        '(' | '[' | '{' | ')' | ']' | '}' => {
            depth += if "([{".contains(*c) { 1 } else { -1 };
            depth < 0
        }
        ' ' => !(text.starts_with(['/', '~']) && text[..*at].ends_with('\\')),
        _ => c.is_whitespace() || DELIMITERS.contains(*c) || "<>".contains(*c),
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

/// With the words that belong to folders' names. In doubt a word is taken, so that it cannot leak.
fn length(before: &str, text: &str) -> usize {
    let is_capital = |word: &str| word.starts_with(char::is_uppercase) && word.len() > 1;
    let is_quoted = before.ends_with(['"', '\'', '`', '“', '‘', '«', '„']);
    let mut end = word_length(text);
    let is_known = is_local(&text[..end]);
    loop {
        let name = text[..end].rsplit(SEPARATORS).next().unwrap_or_default();
        let words = words_after(text, end);
        if name.is_empty() || is_finished(name) || words.is_empty() {
            return end;
        }
        let leads_on = words.iter().position(|(word, _)| word.contains(SEPARATORS));
        let (first, (last, last_end)) = (words[0].0, words[leads_on.unwrap_or(words.len() - 1)]);
        let is_title = is_capital(name) && is_capital(last);
        let is_prose =
            words.iter().take_while(|(_, own)| *own <= last_end).any(|it| is_among(it.0, PROSE));
        let closes =
            is_quoted && text[last_end..].starts_with(['"', '\'', '`', '”', '’', '»', '“']);
        end = match leads_on {
            Some(_) if is_title || (is_known && (is_quoted || !is_prose)) => last_end,
            None if is_known && closes => last_end,
            // "Ann Lee" and "OneDrive - Acme".
            _ if is_known && is_capital(name) && (is_capital(first) || first == "-") => words[0].1,
            _ => return end,
        };
    }
}

/// Whether a word ends with an extension, or ends its sentence.
fn is_finished(word: &str) -> bool {
    let ending = word.rsplit_once('.').filter(|(stem, _)| !stem.is_empty());
    word.ends_with(CLOSING_MARKS)
        || ending.is_some_and(|(_, ending)| ending.starts_with(char::is_alphabetic))
}

/// The next few words, each with its end, up to an option or another path.
fn words_after(text: &str, mut end: usize) -> Vec<(&str, usize)> {
    let mut words = Vec::new();
    while let Some(rest) = text[end..].strip_prefix(' ') {
        let word = &rest[..word_length(rest)];
        let bare = word.trim_start_matches(|c: char| "([{*_@".contains(c));
        let is_option = word.starts_with('-') && word != "-";
        let holds_a_path = bare.starts_with(['.', '/'])
            || is_absolute(bare)
            || rest[word.len()..].starts_with("://")
            || word
                .find('/')
                .map(|at| word.split_at(at))
                .is_some_and(|(before, path)| start(before, path).is_some() && is_local(path));
        if word.is_empty() || is_option || holds_a_path {
            break;
        }
        end += 1 + word.len();
        words.push((word, end));
        if is_finished(word) || words.len() == MOST_WORDS_IN_A_NAME {
            break;
        }
    }
    words
}

fn parts(path: &str) -> Vec<&str> {
    path.split(SEPARATORS).filter(|part| !part.is_empty()).collect()
}

fn file_name<'a>(parts: &[&'a str]) -> Option<&'a str> {
    let [.., folder, name] = parts else { return None };
    (name.contains('.') && !is_among(folder, HOMES)).then_some(name)
}

fn is_route(parts: &[&str]) -> bool {
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|n| n.parse::<f32>().is_ok());
    is_among(parts[0], ROUTE_ROOTS) || parts.iter().take(2).any(is_version)
}

/// Whether its start gives it away, as in `/home/ann`, `/usr/home/ann` and `C:\shop`.
fn is_local(path: &str) -> bool {
    let parts = parts(path);
    let [root, second, ..] = parts[..] else { return false };
    !path.starts_with('/')
        || is_among(root, LOCAL_ROOTS)
        || (parts.len() > 2 && is_among(second, HOMES) && !is_route(&parts))
}
