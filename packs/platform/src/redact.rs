//! Takes out of a text what points to a person or to their machine.

use std::net::IpAddr;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// Under these lie people's homes and projects. Other paths may as well be an API's routes.
const LOCAL_ROOTS: &[&str] = &[
    "home",
    "Users",
    "root",
    "mnt",
    "media",
    "Volumes",
    "srv",
    "opt",
    "var",
    "tmp",
    "private",
    "repo",
    "work",
    "workspace",
    "workspaces",
];
/// The same on every machine.
const SYSTEM_ROOTS: &[&str] = &["bin", "dev", "etc", "lib", "proc", "sbin", "sys", "usr"];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static LOGIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"://[^\s/]+@"));
static EMAIL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:[\w.%+-]|[À-ɏ])+@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}\b"));
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b\d+(?:\.\d+){3,}\b|(?i)\b(?:[23][0-9a-f]{3}|f[cd][0-9a-f]{2}|fe80)(?::[0-9a-f]{0,4}){2,7}\b",
    )
});
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    let (start, rest) = (r#"^|file://|[\s"'`(\[{<=,:]"#, r#"[^\s"'`()\[\]{}<>,;:]"#);
    // A user's folder on Windows may hold a space.
    let windows = r"[A-Za-z]:[\\/](?:Users[\\/]\w+(?: \w+){1,2}[\\/])?|\\\\";
    pattern(&format!(r"({start})((?:{windows}|~/|/[\w.]){rest}*)"))
});

pub(crate) fn redacted(text: &str) -> String {
    let text = LOGIN.replace_all(text, "://<login>@");
    let text = EMAIL.replace_all(&text, "<email>");
    let text =
        ADDRESS.replace_all(&text, |found: &Captures<'_>| match found[0].parse::<IpAddr>() {
            Ok(address) if !address.is_loopback() && !address.is_unspecified() => "<ip>".to_owned(),
            _ => found[0].to_owned(),
        });
    let text = PATH.replace_all(&text, |found: &Captures<'_>| {
        let path = found[2].trim_end_matches(['.', '!', '?']);
        format!("{}{}{}", &found[1], without_folders(path), &found[2][path.len()..])
    });
    text.into_owned()
}

/// A file's name stays, because a learning is often about that file.
fn without_folders(path: &str) -> String {
    let parts: Vec<_> = path.split(['/', '\\']).filter(|part| !part.is_empty()).collect();
    let [.., folder, name] = parts[..] else { return path.to_owned() };
    let is_file = name.contains('.') && !["home", "Users"].contains(&folder);
    let is_local = !path.starts_with('/')
        || LOCAL_ROOTS.contains(&parts[0])
        || (is_file && !SYSTEM_ROOTS.contains(&parts[0]));
    match (is_local, is_file) {
        (false, _) => path.to_owned(),
        (true, true) => format!("<path>/{name}"),
        (true, false) => "<path>".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::redacted;

    #[test]
    fn what_points_to_a_person_or_a_machine_goes() {
        for (text, expected) in [
            ("Ask a.b+c@mail.example.com.", "Ask <email>."),
            ("10.1.2.3:5432 and 2001:db8::7 refuse", "<ip>:5432 and <ip> refuse"),
            ("postgres://app:p@ss@db/main", "postgres://<login>@db/main"),
            ("See /home/ann/shop/src/tax.py:12.", "See <path>/tax.py:12."),
            ("HOME=/Users/ann.lee, not `/code/shop/a.rs`", "HOME=<path>, not `<path>/a.rs`"),
            (r"In C:\Users\Ann Lee\shop\a.cs and \\nas\team", "In <path>/a.cs and <path>"),
            ("file:///home/ann/a.txt or ~/clients/shop.", "file://<path>/a.txt or <path>."),
        ] {
            assert_eq!(redacted(text), expected);
        }
    }

    #[test]
    fn what_only_looks_so_stays() {
        for text in [
            "POST /v1/learnings and/or https://example.com/docs/a.html",
            "src/tax.py reads /etc/hosts, /tmp and /dev/null",
            "Bind 127.0.0.1 or 0.0.0.0; version 1.2.3 or 10.0.19041.1 at 12:30:45",
            "@scope/pkg@1.2.3 and std::fs::read and Face::add",
        ] {
            assert_eq!(redacted(text), text);
        }
    }
}
