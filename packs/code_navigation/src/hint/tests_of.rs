//! The tests of a file: by their names, by history, and by what they mention.

use serde_json::{Value, json};
use trw_code_common::{Role, stem, tested_stem};
use trw_symbols::{Kind, folded};

use super::Subject;
use super::together::Partner;
use crate::index::{Term, View, Vocabulary};

const MAX_SHOWN: usize = 6;
/// Such a file goes by the name of its folder.
const FOLDER_FILES: &[&str] = &["mod", "index", "__init__", "lib", "main"];

pub(super) fn find(subject: &Subject<'_>, partners: &[Partner<'_>], view: &View<'_>) -> Vec<Value> {
    let mut folders = subject.path.rsplit('/').skip(1);
    let own_stem = match stem(subject.path) {
        stem if FOLDER_FILES.contains(&stem) => folders.find(|it| *it != "src").unwrap_or(stem),
        stem => stem,
    };
    let terms: Vec<(&str, Term)> = (subject.names.iter())
        .filter_map(|name| Some((*name, Vocabulary::of_query(name).pop()?)))
        .collect();
    let shared_folders = |path: &str| {
        let own = subject.path.rsplit('/').skip(1);
        path.rsplit('/').skip(1).filter(|folder| own.clone().any(|it| it == *folder)).count()
    };
    let tests =
        view.files.iter().filter(|(path, it)| it.role == Role::Test && *path != subject.path);
    let is_namesake = |path: &str| folded(tested_stem(path)).eq(folded(own_stem));
    // Of several tests of one name, those in the most similar folders belong to this file.
    let nearest = tests.clone().filter(|it| is_namesake(it.0)).map(|it| shared_folders(it.0)).max();
    let mut found = Vec::new();
    for (path, document) in tests {
        let is_named = is_namesake(path) && Some(shared_folders(path)) == nearest;
        let is_akin =
            !is_namesake(path) && tested_stem(path).split(['_', '-']).any(|it| it == own_stem);
        let is_partner = partners.iter().any(|partner| partner.path == *path);
        let mut used = terms.iter().filter(|(_, term)| document.posting(*term).is_some());
        let first_used = used.next().map(|(name, _)| format!("mentions {name}"));
        let score = 100 * usize::from(is_named)
            + 10 * (usize::from(is_partner) + usize::from(is_akin))
            + used.count();
        let reasons = [
            (is_named || is_akin).then(|| "name".into()),
            is_partner.then(|| "history".into()),
            first_used,
        ];
        let reason = reasons.into_iter().flatten().collect::<Vec<String>>().join(", ");
        if !reason.is_empty() && (is_partner || document.is_code) {
            found.push((score, *path, reason));
        }
    }
    let mut symbols = subject.document.into_iter().flat_map(|document| document.outline.symbols());
    if let Some(inner) = symbols.find(|it| it.kind() == Kind::Module && it.name() == "tests") {
        found.push((usize::MAX, subject.path, format!("its own tests, at line {}", inner.line())));
    }
    found.sort_by_key(|(score, ..)| std::cmp::Reverse(*score));
    let shown = found.into_iter().take(MAX_SHOWN);
    shown.map(|(_, path, reason)| json!({"path": path, "reason": reason})).collect()
}
