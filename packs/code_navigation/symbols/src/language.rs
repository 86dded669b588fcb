//! Which language a file is in.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Cpp,
    CSharp,
    Go,
    Java,
    JavaScript,
    Markdown,
    Php,
    Python,
    Ruby,
    Rust,
    Shell,
    TypeScript,
    /// TypeScript in which `<` may open an element.
    Tsx,
}

impl Language {
    /// By the file's name, or else by the interpreter that `text` names in its first line.
    pub fn of(path: &str, text: &str) -> Option<Self> {
        let name = path.rsplit('/').next()?;
        // A template, such as `config.h.in`.
        let name = name.strip_suffix(".in").unwrap_or(name);
        let ending = name.rsplit('.').next()?.to_ascii_lowercase();
        Some(match ending.as_str() {
            "gemfile" | "rakefile" | "vagrantfile" => Self::Ruby,
            _ if !name.contains('.') => return Self::of_interpreter(text),
            "c" => Self::C,
            "h" | "cc" | "cpp" | "cxx" | "c++" | "hh" | "hpp" | "hxx" | "h++" | "inl" | "ipp"
            | "tcc" | "cppm" | "cu" | "cuh" | "ino" => Self::Cpp,
            "cs" | "csx" => Self::CSharp,
            "go" => Self::Go,
            "java" => Self::Java,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "md" | "markdown" | "mdx" => Self::Markdown,
            "php" | "phtml" => Self::Php,
            "py" | "pyi" | "pyw" => Self::Python,
            "rb" | "rake" | "gemspec" | "ru" => Self::Ruby,
            "rs" => Self::Rust,
            "sh" | "bash" | "zsh" | "ksh" | "bats" | "bashrc" | "zshrc" => Self::Shell,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            _ => return Self::of_interpreter(text),
        })
    }

    fn of_interpreter(text: &str) -> Option<Self> {
        let mut words = text.strip_prefix("#!")?.lines().next()?.split([' ', '/']);
        words.find_map(|word| match word.trim_end_matches(|c: char| !c.is_alphabetic()) {
            "sh" | "bash" | "dash" | "ksh" | "zsh" => Some(Self::Shell),
            "python" => Some(Self::Python),
            "ruby" => Some(Self::Ruby),
            "node" => Some(Self::JavaScript),
            "php" => Some(Self::Php),
            _ => None,
        })
    }

    pub(crate) fn is_c(self) -> bool {
        matches!(self, Self::C | Self::Cpp)
    }

    pub(crate) fn is_ecmascript(self) -> bool {
        matches!(self, Self::JavaScript | Self::TypeScript | Self::Tsx)
    }
}
