//! What a file is for, as its path tells.

use serde::{Deserialize, Serialize};

const TEST_FOLDERS: &[&str] =
    &["test", "tests", "__tests__", "spec", "specs", "testdata", "fixtures", "e2e", "__mocks__"];
const FOREIGN_FOLDERS: &[&str] = &[
    "vendor",
    "vendored",
    "third_party",
    "thirdparty",
    "node_modules",
    "deps",
    "dist",
    "generated",
];
const GENERATED_ENDINGS: &[&str] = &[
    ".pb.go",
    "_pb2.py",
    ".pb.cc",
    ".pb.h",
    ".g.cs",
    ".Designer.cs",
    ".lock",
    "-lock.json",
    ".map",
];
const TEST_SUFFIXES: &[&str] = &[
    "_test",
    "_tests",
    "_unittest",
    "-test",
    "-tests",
    "_spec",
    "-spec",
    "Test",
    "Tests",
    "TestCase",
];

/// In the order in which a reader cares.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    #[default]
    Own,
    Test,
    /// Vendored or generated.
    Foreign,
}

impl Role {
    pub fn of(path: &str) -> Self {
        let folders = || path.rsplit('/').skip(1);
        let is_for_tests = |folder: &str| {
            TEST_FOLDERS.iter().any(|known| known.eq_ignore_ascii_case(folder))
                || [".Tests", ".Test", "UnitTests", "-tests", "testFixtures"]
                    .iter()
                    .any(|ending| folder.ends_with(ending))
        };
        // Under `src/main`, as Maven lays it out, `test` is a package like any other.
        let outer = path.split_once("src/main/").map_or(path, |(outer, _)| outer);
        if folders().any(|folder| FOREIGN_FOLDERS.contains(&folder))
            || GENERATED_ENDINGS.iter().any(|ending| path.ends_with(ending))
        {
            Self::Foreign
        } else if outer.rsplit('/').skip(1).any(is_for_tests)
            || (outer == path && (tested_stem(path) != stem(path) || has_test_ending(path)))
        {
            Self::Test
        } else {
            Self::Own
        }
    }
}

/// `ledger` for `src/ledger.test.ts`.
pub fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.split('.').find(|part| !part.is_empty()).unwrap_or(name)
}

/// `ledger` for `tests/test_ledger.py`: the stem without what marks it as a test's.
pub fn tested_stem(path: &str) -> &str {
    let stem = stem(path);
    let shorter = TEST_SUFFIXES.iter().find_map(|suffix| stem.strip_suffix(suffix));
    let shorter =
        shorter.or_else(|| ["test_", "test-"].iter().find_map(|it| stem.strip_prefix(it)));
    shorter.filter(|shorter| !shorter.is_empty()).unwrap_or(stem)
}

fn has_test_ending(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.split('.').skip(1).any(|part| matches!(part, "test" | "spec" | "bats"))
        || matches!(stem(path), "tests" | "conftest")
}

#[cfg(test)]
mod tests {
    use super::Role::{self, Foreign, Own, Test};

    #[test]
    fn a_path_tells_own_code_from_tests_and_from_other_peoples() {
        for (path, role) in [
            ("src/contest.rs", Own),
            ("src/latest/attestation.go", Own),
            ("core/src/main/java/org/test/BaseTest.java", Own),
            ("core/src/test/java/Helper.java", Test),
            ("pkg/ledger_test.go", Test),
            ("test_ledger.py", Test),
            ("ui/Ledger.spec.tsx", Test),
            ("Shop.Tests/Support.cs", Test),
            ("vendor/lib/x_test.go", Foreign),
            ("api/shop.pb.go", Foreign),
        ] {
            assert_eq!(Role::of(path), role, "{path}");
        }
    }
}
