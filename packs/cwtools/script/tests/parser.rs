//! The parser on what real mods write, on broken files, and on noise.

use pdx_script::localisation::{self, Markup};
use pdx_script::{Dialect, Items, MAX_DEPTH, Text, maths, parse};

fn outline(items: Items) -> String {
    let each = items.map(|item| {
        let value = if item.is_block() {
            format!("{{{}}}", outline(item.children()))
        } else {
            format!("<{}>", item.value)
        };
        format!("{}{}{value}", item.key, item.operator.text())
    });
    each.collect::<Vec<_>>().join(" ")
}

fn error_lines(script: &str) -> Vec<u32> {
    let text = Text::decode(script.into());
    parse(&text, Dialect::Script)
        .errors
        .iter()
        .map(|error| text.position(error.offset).line + 1)
        .collect()
}

#[test]
fn every_form_of_the_language_parses() {
    for (script, expected) in [
        ("a=1 b>=2 c != x d?=y e<-1.5", "a=<1> b>=<2> c!=<x> d?=<y> e<<-1.5>"),
        ("owner? = { a = b }", "owner?={a=<b>}"),
        ("a # one\n = # two\n b", "a=<b>"),
        ("\"a b\" = \"x # {\n \\\"y\\\" c:\\d\"", "a b=<x # {\n \\\"y\\\" c:\\d>"),
        ("c = rgb { 1 2 3 } d = rgb_like { }", "c={<1> <2> <3>} d=<rgb_like> {}"),
        (
            "x = @[ a * (b + 2) ] y = @\\[ $P$ + @[ 1 ] ]",
            "x=<@[ a * (b + 2) ]> y=<@\\[ $P$ + @[ 1 ] ]>",
        ),
        ("$A$_$B|c$ = value:v|A|1| $ALL$", "$A$_$B|c$=<value:v|A|1|> <$ALL$>"),
        ("[[X]add = $X$] [[!X] add = 1 ]", "add=<$X$> add=<1>"),
        ("[[X] if = { ] a = b [[X] } ]", "if={a=<b>}"),
        ("has[[X]_x] = flag@from.owner", "has[[X]_x]=<flag@from.owner>"),
    ] {
        let parsed = parse(script, Dialect::Script);
        assert_eq!(
            (outline(parsed.items()).as_str(), parsed.errors),
            (expected, vec![]),
            "{script}"
        );
    }
}

#[test]
fn every_kind_of_line_end_ends_a_comment_and_counts_once() {
    for end in ["\n", "\r\n", "\r", "\r\r\n"] {
        assert_eq!(error_lines(&["a = b # c", "", "}", ""].join(end)), [3], "{end:?}");
    }
}

#[test]
fn maths_that_cannot_be_read_is_an_error() {
    for maths in ["1 +", "( 1", "a b", "1.2.3", "", "1,5 * 2"] {
        assert_eq!(error_lines(&format!("x = @[ {maths} ]")), [1], "{maths}");
    }
    for maths in ["-a * +2", "|a| % 0", "$A$ $B$", "1 + @\\[ b ]", "1 [[A] + 2 ]"] {
        assert_eq!(error_lines(&format!("x = @[ {maths} ]")), [0; 0], "{maths}");
    }
}

#[test]
fn each_encoding_gives_the_same_text() {
    let utf16: Vec<u8> = "\u{feff}a = é".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in ["a = é".as_bytes(), "\u{feff}a = é".as_bytes(), b"a = \xe9", &utf16] {
        assert_eq!(&*Text::decode(bytes.into()), "a = é");
    }
}

#[test]
fn a_missing_brace_is_found_at_its_own_block_and_the_tree_is_mended() {
    let whole = "a = {\n\tb = {\n\t\tc = { x = 1 }\n\t\td = {\n\t\t\tx = 2\n\t\t}\n\t}\n\te = 3\n}\nf = {\n\tx = 4\n}\n";
    let closers = whole.match_indices('}').map(|(at, _)| at);
    for (at, opening_line) in closers.zip([3, 4, 2, 1, 10]) {
        let broken = format!("{}{}", &whole[..at], &whole[at + 1..]);
        assert_eq!(error_lines(&broken), [opening_line], "{broken}");
        assert_eq!(
            outline(parse(&broken, Dialect::Script).items()),
            outline(parse(whole, Dialect::Script).items())
        );
    }
}

#[test]
fn a_missing_brace_before_else_on_one_line_is_found_too() {
    assert_eq!(error_lines("a = {\n\tif = {\n\t\tx = 1\n\t else = {\n\t\tx = 2\n\t}\n}\n"), [2]);
}

#[test]
fn other_slips_are_reported_where_they_are() {
    for script in [
        "a = 1\n}\nb = 2",
        "a = 1\nb =\nc = 2",
        "a = 1\nb = \"open\nc = 2",
        "a = 1\n= 2",
        "a = 1\n[[X] b = 2",
        "a = {\nb = }",
    ] {
        assert_eq!(error_lines(script), [2], "{script}");
    }
}

#[test]
fn nesting_beyond_the_limit_is_one_error() {
    let parsed = parse(
        &format!("{}{} after = yes", "a = { ".repeat(100_000), "}".repeat(100_000)),
        Dialect::Script,
    );
    assert_eq!((parsed.errors.len(), parsed.nodes.len()), (1, MAX_DEPTH + 2));
}

#[test]
fn localisation_is_read_line_by_line() {
    let text = "# note\r\nl_english:\r\n a.1:12 \"Say \"hi\" to $b|Y$ [Root.GetName] ['concept_c', x]\" # note\r\n b: bare\r\n stray\r\n";
    let file = localisation::parse(text);
    let first = &text[file.entries[0].text.start as usize..file.entries[0].text.end as usize];
    let markup: Vec<_> = localisation::markup(first).map(|(_, found)| found).collect();
    assert_eq!(
        markup,
        [Markup::Embedded("b"), Markup::Command("Root.GetName"), Markup::Concept("concept_c")]
    );
    assert_eq!(
        (file.header.unwrap().0.text(), file.entries[1].is_quoted, file.errors.len()),
        ("english", false, 1)
    );
}

#[test]
fn maths_follows_precedence() {
    assert_eq!(
        maths::evaluate(" -a * (2 + 1) % 4 + |1 - 3| ", &mut |name| (name == "a").then_some(2.0)),
        Some(0.0)
    );
    assert_eq!(maths::evaluate("1 + unknown", &mut |_| None), None);
}

#[test]
fn no_input_makes_a_reader_panic_or_point_outside_the_text() {
    let parts: Vec<_> = "{ } = \" \\ [[X] [[! ] [ @[ @\\[ $ # ? ! < > a 1 rgb é 星 \u{a0} \u{feff} \0 \n \t \r : ' | ( l_english:".split(' ').chain([" "]).collect();
    for seed in 0..20_000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut bytes: Vec<u8> = (0..random.usize(..40))
            .flat_map(|_| parts[random.usize(..parts.len())].bytes())
            .collect();
        bytes.truncate(bytes.len().saturating_sub(random.usize(..2)));
        let text = Text::decode(bytes);
        for dialect in [Dialect::Script, Dialect::Rules] {
            let parsed = parse(&text, dialect);
            outline(parsed.items());
            let offsets =
                parsed.nodes.iter().flat_map(|node| [node.start, node.value_start, node.end]);
            let mut offsets = offsets.chain(parsed.errors.iter().map(|error| error.offset));
            assert!(offsets.all(|offset| text.is_char_boundary(offset as usize)), "seed {seed}");
        }
        localisation::parse(&text);
        localisation::markup(&text).count();
        maths::evaluate(&text, &mut |_| Some(1.0));
    }
}
