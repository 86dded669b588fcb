//! What credentials look like. The patterns are ASCII, and suit both the host's `regex` and the far
//! smaller `regex-lite` of a pack.

/// Each kind, with its pattern.
/// Only forms that are unmistakable, so that prose about keys and tokens passes.
pub const FORMS: &[(&str, &str)] = &[
    (
        "a private key",
        r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----(\s*[\r\n]\s*\S|(\s|\\n)*([A-Za-z0-9+/]{20}|Proc-Type:))",
    ),
    ("a PuTTY private key", r"PuTTY-User-Key-File-\d: "),
    ("an age secret key", r"AGE-SECRET-KEY-1[0-9A-Z]{20}"),
    ("an AWS access key", r"(AKIA|ASIA)[0-9A-Z]{16}\b"),
    ("an AWS secret key", r#"(?i)aws_secret_access_key["']?\s*[=:]\s*["']?[a-z0-9+/]{40}"#),
    ("a GitHub token", r"(gh[pousr]_[A-Za-z0-9]{30}|github_pat_[A-Za-z0-9_]{30})"),
    ("a GitLab token", r"glpat-[A-Za-z0-9_-]{20}"),
    (
        "a Slack token",
        r"xox[abeprs]-[0-9][A-Za-z0-9-]{12}|hooks\.slack\.com/services/T\w+/B\w+/\w{20}",
    ),
    ("a Stripe key", r"([sr]k_(live|test)|whsec)_[A-Za-z0-9]{20}"),
    (
        "a model provider's API key",
        r"(\b|_|\\n|%20)sk-((ant|proj|svcacct)-[A-Za-z0-9_-]{24}|[A-Za-z0-9]{32})",
    ),
    ("a Google API key", r"AIza[A-Za-z0-9_-]{35}"),
    ("a package registry's token", r"((npm|hf)_[A-Za-z0-9]{34}|pypi-AgE[A-Za-z0-9_-]{30})"),
    ("a SendGrid key", r"SG\.[A-Za-z0-9_-]{22}\.[A-Za-z0-9_-]{40}"),
    ("a signed JSON web token", r"eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{16}"),
];
