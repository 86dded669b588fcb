//! Recognises text that evidently holds a credential. Learnings get committed.

use std::sync::LazyLock;

use regex::bytes::RegexSet;
use serde_json::Value;
use trw_credentials::FORMS;

static MATCHER: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new(FORMS.iter().map(|(_, pattern)| format!("(?-u){pattern}")))
        .expect("valid patterns")
});

/// What kind of credential `value` holds, at any depth.
pub fn credential_in(value: &Value) -> Option<&'static str> {
    let in_text =
        |text: &str| MATCHER.matches(text.as_bytes()).iter().next().map(|form| FORMS[form].0);
    match value {
        Value::String(text) => in_text(text),
        Value::Array(items) => items.iter().find_map(credential_in),
        Value::Object(members) => {
            members.iter().find_map(|(key, member)| in_text(key).or_else(|| credential_in(member)))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::credential_in;

    #[test]
    fn credentials_are_recognised_and_prose_about_them_is_not() {
        // Put together here, so that no scanner takes this file for a leak.
        let token = |prefix: &str, length: usize| {
            format!("use {prefix}{} here", &"A1B2C3D4E5".repeat(5)[..length])
        };
        let header = ["-----BEGIN", "RSA PRIVATE KEY-----"].join(" ");
        for text in [
            format!("{header}\nMIIE"),
            token(&format!("{header}\\n"), 40),
            format!("{header} Proc-Type: 4,ENCRYPTED"),
            token("TOKEN_ghp_", 36),
            token("\\nghp_", 36),
            token("%20sk-ant-api03-", 40),
            token("AKIA", 16),
            token("ghp_", 36),
            token("xoxb-1", 20),
            token("sk_live_", 24),
            token("sk-ant-api03-", 40),
            token("AIza", 35),
        ] {
            assert!(credential_in(&vec![text.as_str()].into()).is_some(), "{text}");
        }
        for text in [
            format!("The file starts with {header} and must have mode 600"),
            "Tokens start with ghp_ or sk-ant-; read AWS_SECRET_ACCESS_KEY from the vault".into(),
            "task-sk-learn-pipeline-needs-a-fixed-random-seed-for-tests".into(),
            "Reverted in 3ba159b6e3e46c46a2d31e6e0f0eb290ec14aca3, mail bob@example.com at 10.0.0.1".into(),
        ] {
            assert_eq!(credential_in(&text.as_str().into()), None, "{text}");
        }
    }
}
