//! The files that no pack sees even when git tracks them: keys and credentials.

const FOLDERS: &[&str] = &[".ssh", ".gnupg", ".aws", ".azure", ".kube"];
const NAMES: &[&str] = &[
    ".netrc",
    "_netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".htpasswd",
    ".git-credentials",
    ".my.cnf",
    ".dockercfg",
    ".vault-token",
    "credentials",
    "auth.json",
];
const PREFIXES: &[&str] = &[".env", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
const EXTENSIONS: &[&str] =
    &["env", "pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "kdbx", "tfstate"];
/// Private as data, though not as source code: `credentials.json`, but not `credentials.rs`.
const DATA_STEMS: &[&str] = &["credentials", "secrets", "secret"];
const DATA_EXTENSIONS: &[&str] = &["json", "yaml", "yml", "toml", "ini", "xml", "txt", "csv"];

pub fn is_private(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    folders.split('/').any(|folder| FOLDERS.contains(&folder) || folder.starts_with(".env"))
        || NAMES.contains(&name)
        || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || EXTENSIONS.contains(&extension)
        || (DATA_STEMS.contains(&stem.trim_start_matches('.'))
            && DATA_EXTENSIONS.contains(&extension))
}

#[cfg(test)]
mod tests {
    #[test]
    fn keys_and_credentials_are_private_and_code_about_them_is_not() {
        for path in [
            ".env",
            "app/.env.production",
            ".ENV",
            "prod.env",
            "deploy/id_ed25519",
            "tls/site.KEY",
            "a/.ssh/config",
            "gcp/credentials.json",
            ".credentials.json",
            "config/secrets.yml",
            ".npmrc",
            "site/auth.json",
        ] {
            assert!(super::is_private(path), "{path}");
        }
        for path in ["src/env.rs", "src/credentials.rs", "secrets/mod.rs", "keys.py", "key", "env"]
        {
            assert!(!super::is_private(path), "{path}");
        }
    }
}
