//! Follows today's symbols back through a file's edits.

use trw_pack::history::Hunk;

/// The first and last line of each symbol in one version of a file, in the order of their first
/// lines. `None` for one that was not there yet.
pub(crate) type Places = Vec<Option<(u32, u32)>>;

/// Where the symbols were before the edit, and which of them it touched.
pub(crate) fn undo(places: &Places, hunks: &[Hunk]) -> (Places, Vec<usize>) {
    let (mut before, mut touched) = (Vec::with_capacity(places.len()), Vec::new());
    for (symbol, place) in places.iter().enumerate() {
        before.push(place.and_then(|(first, last)| {
            // The first hunk that does not lie wholly above the symbol.
            let next = hunks.get(hunks.partition_point(|hunk| new_end(hunk) <= first));
            if next.is_some_and(|hunk| hunk.new_start + u32::from(hunk.new_lines == 0) <= last) {
                touched.push(symbol);
            }
            Some((old_lines(hunks, first).0, old_lines(hunks, last).1)).filter(|(a, b)| a <= b)
        }));
    }
    (before, touched)
}

/// The line after a hunk.
fn new_end(hunk: &Hunk) -> u32 {
    hunk.new_start + hunk.new_lines.max(1)
}

/// The first and last of the lines that a line came from; the wrong way round if it is new.
fn old_lines(hunks: &[Hunk], line: u32) -> (u32, u32) {
    let old_end = |hunk: &Hunk| hunk.old_start + hunk.old_lines.max(1);
    let passed = hunks.partition_point(|hunk| new_end(hunk) <= line);
    match hunks.get(passed) {
        Some(hunk) if hunk.new_lines > 0 && hunk.new_start <= line => {
            (old_end(hunk) - hunk.old_lines, old_end(hunk) - 1)
        }
        _ => {
            let above = hunks[..passed].last();
            let old = above.map_or(line, |hunk| old_end(hunk) + (line - new_end(hunk)));
            (old, old)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hunk(old_start: u32, old_lines: u32, new_start: u32, new_lines: u32) -> Hunk {
        Hunk { old_start, old_lines, new_start, new_lines }
    }

    #[test]
    fn an_edit_touches_the_symbol_that_it_lies_in_and_moves_those_below() {
        let cases = [
            ("added above", hunk(2, 0, 3, 4), Some((6, 16)), false),
            ("added inside", hunk(11, 0, 12, 2), Some((10, 18)), true),
            ("added just below", hunk(20, 0, 21, 5), Some((10, 20)), false),
            ("removed just above", hunk(10, 3, 9, 0), Some((13, 23)), false),
            ("removed inside", hunk(11, 3, 10, 0), Some((10, 23)), true),
            ("removed just below", hunk(21, 3, 20, 0), Some((10, 20)), false),
            ("first line replaced", hunk(10, 2, 10, 1), Some((10, 21)), true),
            ("written", hunk(8, 0, 9, 13), None, true),
            ("new file", hunk(0, 0, 1, 30), None, true),
        ];
        for (what, hunk, before, is_touched) in cases {
            let (places, touched) = undo(&vec![Some((10, 20))], &[hunk]);
            assert_eq!((places[0], !touched.is_empty()), (before, is_touched), "{what}");
        }
    }

    #[test]
    fn a_line_that_no_hunk_holds_goes_back_to_where_it_was() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut old, mut new, mut hunks, mut kept) = (0, 0, Vec::new(), Vec::new());
            for _ in 0..10 {
                let (removed, added) = (random.u32(0..3), random.u32(0..3));
                if removed + added > 0 {
                    hunks.push(hunk(old + removed.min(1), removed, new + added.min(1), added));
                }
                (old, new) = (old + removed + 1, new + added + 1);
                kept.push((old, new));
            }
            let (before, touched) =
                undo(&kept.iter().map(|it| Some((it.1, it.1))).collect(), &hunks);
            assert_eq!(before, kept.iter().map(|it| Some((it.0, it.0))).collect::<Places>());
            assert_eq!(touched, [0; 0]);
        }
    }
}
