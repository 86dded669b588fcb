//! Takes out of a text what points to a person or to their machine.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use crate::paths;

pub(crate) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static LOGIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"://[^\s/]+@"));
static EMAIL: LazyLock<Regex> = LazyLock::new(|| {
    // East Asian prose has no spaces, so there a change of script ends a name.
    let (letter, eastern) = ("A-Za-z\u{c0}-\u{1fff}", "[\u{3040}-\u{d7ff}]");
    let label = format!("(?:[{letter}0-9_-]+|{eastern}+)");
    pattern(&format!(
        r"(?:[{letter}0-9_.%+-]+|{eastern}+)@(?:{label}\.)+(?:xn--[a-z0-9]+|[{letter}]{{2,}}|{eastern}{{2,}})"
    ))
});
/// With the `v` of a version, which then is no address.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?:\bv)?\d+(?:\.\d+){3,}|(\b|_)(?:[23][0-9a-f]{3}|f[cd][0-9a-f]{2}|fe80)(?::[0-9a-f]{0,4}){1,6}:[0-9a-f]{1,4}",
    )
});

pub(crate) fn redacted(text: &str) -> String {
    let text = LOGIN.replace_all(text, "://<login>@");
    let text = EMAIL.replace_all(&text, "<email>");
    let text = ADDRESS.replace_all(&text, |found: &Captures<'_>| {
        let lead = found.get(1).map_or("", |lead| lead.as_str());
        match address(&found[0][lead.len()..]) {
            Some(own) if !own.is_loopback() && !own.is_unspecified() => format!("{lead}<ip>"),
            _ => found[0].to_owned(),
        }
    });
    paths::without_local(&text)
}

/// Also with the leading zeros that some logs have.
fn address(text: &str) -> Option<IpAddr> {
    text.parse().ok().or_else(|| {
        let octets: Vec<u8> =
            text.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
        Some(Ipv4Addr::from(<[u8; 4]>::try_from(octets).ok()?).into())
    })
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
            (
                "ann@münchen.de, иван@пример.рф, 请问ann@example.com吧",
                "<email>, <email>, 请问<email>吧",
            ),
            ("host_10.1.2.3_a 192.168.001.010 if_fe80::1: up", "host_<ip>_a <ip> if_<ip>: up"),
            ("**/home/ann/a.py** **/code/shop/a.rs**", "**<path>/a.py** **<path>/a.rs**"),
            ("cc -I/home/ann/inc >/code/shop/a.log", "cc -I<path> ><path>/a.log"),
            ("a/b;/home/ann/c.py|/home/ann/d.py|", "a/b;<path>/c.py|<path>/d.py|"),
            ("“/home/ann/d.py” @/home/ann/e 见/home/ann/f", "“<path>/d.py” @<path> 见<path>"),
            (r"<b>/home/ann/a</b> x\n/home/ann/b", r"<b><path></b> x\n<path>"),
            ("sqlite:////home/ann/db.sqlite", "sqlite:///<path>/db.sqlite"),
            ("ssh://box/home/ann/shop box:/srv/shop", "ssh://box<path> box:<path>"),
            ("/usr/home/ann/acme/a.py, /c/Users/ann, /data/ann", "<path>/a.py, <path>, <path>"),
            ("~ann/acme, $HOME/acme/a.py", "<path>, <path>/a.py"),
            ("/Users/Ann Lee/clients/acme/a.py fails", "<path>/a.py fails"),
            ("In /Users/Ann Lee it fails", "In <path> it fails"),
            (r#""/home/ann/My Projects/acme corp/x.py""#, r#""<path>/x.py""#),
            ("'/home/ann/bank of acme' is gone", "'<path>' is gone"),
            (r"C:\Users\ann\OneDrive - Acme Corp\proj\a.cs", "<path>/a.cs"),
            (r"C:\Program Files (x86)\Acme\a.exe", "<path>/a.exe"),
            (r"D:\Research and Development\a.cs", "<path>/a.cs"),
            (r"/home/o'neil/acme\ corp and (/home/ann/[id]/acme/a.ts)", "<path> and (<path>/a.ts)"),
            ("/home/ann/shop and src/tax.py", "<path> and src/tax.py"),
            ("`/home/ann/a.sh src/b c`, `/opt/a/run -v`", "`<path>/a.sh src/b c`, `<path> -v`"),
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
            "/api/v1/users.json, /static/app.js, /v2/Users/7 and GET /users/7/card.json",
            "src/home/a.py ../home/a.py app/[id]/home/a.tsx **/tests/a.py src/**/tmp/a.py",
            "<root>/src/a.py ${ROOT}/src/a.py https://example.com:8080/home/a.html v1.2.3.4",
            "/users/list returns data/a.json, and /tmp holds a/b.py",
        ] {
            assert_eq!(redacted(text), text);
        }
    }
}
