//! Source code. Each input is read in the language that its length picks.

#![no_main]

use trw_symbols::{Language, Outline, mentions};

const ENDINGS: [&str; 14] =
    ["rs", "py", "js", "ts", "tsx", "go", "java", "c", "cpp", "cs", "rb", "php", "sh", "md"];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let language = Language::of(&format!("a.{}", ENDINGS[text.len() % ENDINGS.len()]), text);
    let lines = text.split('\n').count() as u32;
    for symbol in Outline::of(language.unwrap(), text).symbols() {
        assert!(
            1 <= symbol.line()
                && symbol.line() <= symbol.last_line()
                && symbol.last_line() <= lines
        );
        assert!(symbol.qualified_name().ends_with(symbol.name()));
    }
    assert!(mentions(language, text, "a").iter().all(|at| text[*at..].starts_with('a')));
});
