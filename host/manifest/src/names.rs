//! Strings that have been checked once and can then go into paths and tool lists.

#[derive(Debug, thiserror::Error)]
#[error("{text:?} is not a valid {what}: {rule}")]
pub struct BadName {
    pub text: String,
    pub what: &'static str,
    pub rule: &'static str,
}

/// Defines a string type that holds only text for which `$accepts` is true.
#[macro_export]
macro_rules! checked_string {
    ($(#[$doc:meta])* $name:ident, $what:literal, $rule:expr, $accepts:expr) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl TryFrom<String> for $name {
            type Error = $crate::BadName;

            fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
                let accepts: fn(&str) -> bool = $accepts;
                if accepts(&text) {
                    return Ok(Self(text));
                }
                let text = text.chars().take(80).collect();
                Err($crate::BadName { text, what: $what, rule: $rule })
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::BadName;

            fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
                text.to_owned().try_into()
            }
        }

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl std::borrow::Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

const IDENTIFIER_RULE: &str = "use a lower-case letter, then a-z, 0-9 or _, 48 characters at most";

// Clients rewrite dots, and cut names short once their own prefix takes them past 60 characters.
fn is_identifier(text: &str) -> bool {
    text.len() <= 48
        && text.starts_with(|first: char| first.is_ascii_lowercase())
        && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}

checked_string!(ToolName, "tool name", IDENTIFIER_RULE, is_identifier);
checked_string!(PackName, "pack name", IDENTIFIER_RULE, is_identifier);
checked_string!(TaskType, "task type", IDENTIFIER_RULE, is_identifier);
checked_string!(Sha256, "SHA-256 digest", "expected 64 lower-case hex digits", |text| {
    text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
});
