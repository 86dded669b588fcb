//! Each language's definitions. Whatever is called `ghost` stands in a comment or a string.

use trw_symbols::{Language, Outline, mentions};

/// A file's name, its text, and its outline.
const SAMPLES: &[(&str, &str, &str)] = &[
    (
        "a.rs",
        "/* /* */ fn ghost() {} */\nconst Q: char = '\"';\nenum Coin { Gold(u8), Tin }\nimpl<'a> Pay for Till<'a> {\n    fn total(&'a self) -> [u8; 2] {\n        r#\"\" fn ghost() {\"#\n    }\n}\nmacro_rules! sum { () => {} }\n",
        "Constant Q 2-2, Enum Coin 3-3, Variant Coin.Gold 3-3, Variant Coin.Tin 3-3, Impl Till 4-8, Method Till.total 5-7, Macro sum 9-9",
    ),
    (
        "a.py",
        "RATE = 2\nclass Till:\n    '''\ndef ghost(): pass\n    '''\n    @cached\n    async def total(self,\na):\n        return f\"{a[\"def ghost\"]}\"\n# def ghost():\ndef free(): pass\n",
        "Constant RATE 1-1, Class Till 2-9, Method Till.total 7-9, Function free 11-11",
    ),
    (
        "a.jsx",
        "const quote = /['`]/;\nclass Till {\n  static async total(a) { return `${a ? `}` : ''} function ghost() {}` }\n  #pay = () => 1\n}\nexport const View = () => (\n  <p>Don't: function ghost() {}</p>\n);\nTill.prototype.open = function () {};\n",
        "Constant quote 1-1, Class Till 2-5, Method Till.total 3-3, Method Till.#pay 4-4, Function View 6-8, Method Till.open 9-9",
    ),
    (
        "a.ts",
        "import { type Coin } from 'function ghost() {}'\ninterface Till<T = {}> {\n  total(): number\n  size?: T\n}\ntype Id = string\nexport const pay: Pay = async <T>(a: T): Promise<T> => a\nfunction open(): { a: 1 } {\n}\n",
        "Interface Till 2-5, Method Till.total 3-3, Field Till.size 4-4, Type Id 6-6, Function pay 7-7, Function open 8-9",
    ),
    (
        "a.go",
        "package a\ntype (\n\tTill struct {\n\t\tsync.Mutex\n\t\tsum int\n\t}\n)\nvar s = `\nfunc ghost() {}`\nfunc (t *Till[K]) Total() interface{} {\n\treturn nil\n}\n",
        "Struct Till 3-6, Field Till.sum 5-5, Variable s 8-9, Method Till.Total 10-12",
    ),
    (
        "A.java",
        "@Note(a = {1})\nclass Till<T> {\n  String s = \"\"\"\n    void ghost() {}\"\"\";\n  Till() {}\n  <U> List<U> lock(int a) throws Bad {\n    return new Sum() { int add() { return call(a); } };\n  }\n  record Coin(int value) {}\n}\n",
        "Class Till 2-10, Field Till.s 3-4, Constructor Till.Till 5-5, Method Till.lock 6-8, Method Till.lock.add 7-7, Class Till.Coin 9-9",
    ),
    (
        "a.c",
        "#define RATE(x) \\\n  int ghost() {\n#if 0\nint ghost() {}\n#endif\ntypedef struct { int sum; } till;\ntypedef void (*pay)(int);\nint total(void);\n#ifdef A\nstruct coin *mint(int a) {\n#else\nstruct coin *mint(long a) {\n#endif\n}\nint old(a) int a; { }\n",
        "Macro RATE 1-2, Struct till 6-6, Field till.sum 6-6, Type pay 7-7, Declaration total 8-8, Function mint 10-14, Function old 15-15",
    ),
    (
        "a.cpp",
        "namespace shop {\ntemplate <class T = int>\nclass API Till final : public Base<T> {\n public:\n  ~Till() LOCKED(mu) {}\n  bool operator<(int a) const { return R\"x()\" void ghost() {)x\"; }\n};\nTill<T>::Till() : a{1'000}, b(2) {\n}\n}\n",
        "Module shop 1-10, Class shop.Till 3-7, Method shop.Till.~Till 5-5, Method shop.Till.operator< 6-6, Constructor shop.Till.Till 8-9",
    ),
    (
        "a.cs",
        "namespace Shop;\n[Note(1)]\nclass Till {\n  public int Sum { get; set; } = 1;\n  string Path() => @\"c:\\\" + $\"{Sum} void ghost() {{\";\n  (int, int) Total<T>(T a) where T : new() {\n    int Local() => 1;\n  }\n}\n",
        "Module Shop 1-9, Class Shop.Till 3-9, Field Shop.Till.Sum 4-4, Method Shop.Till.Path 5-5, Method Shop.Till.Total 6-8, Function Shop.Till.Total.Local 7-7",
    ),
    (
        "a.rb",
        "module Shop\n  R = ('a'..'z')\n  class Till < Base\n    attr_reader :sum\n    def self.open?\n      run(<<~SQL, %w[def ghost], /\"/)\n        def ghost\n        end\n      SQL\n    end\n    def sum=(a); end\n    def [](a) = a\n  end\nend\n=begin\ndef ghost\n=end\n",
        "Module Shop 1-14, Constant Shop.R 2-2, Class Shop.Till 3-13, Field Shop.Till.sum 4-4, Method Shop.Till.open? 5-10, Method Shop.Till.sum= 11-11, Method Shop.Till.[] 12-12",
    ),
    (
        "a.php",
        "function ghost() {}\n<?php\nuse function a\\b;\n#[Note]\nclass Till {\n  private ?int $sum = 0;\n  public function &total() {\n    return <<<EOT\n    function ghost() {}\n    EOT;\n  }\n} # function ghost() {}\n",
        "Class Till 5-12, Field Till.sum 6-6, Method Till.total 7-11",
    ),
    (
        "deploy",
        "#!/usr/bin/env bash\nlist=()\nshop::open-till() {\n  case ${#list} in a) echo \"$(echo \"ghost() {\")\";; esac\n  cat <<-'EOF'\nghost() {\n\tEOF\n}\nfunction total {\n  echo $((1 << n))\n}\n",
        "Function shop::open-till 3-8, Function total 9-11",
    ),
    (
        "a.md",
        "---\n# ghost\n---\n# Shop\n```sh\n# ghost\n```\nThe `till`\n--------\n<!--\n# ghost\n-->\n# C#\n",
        "Heading Shop 4-12, Heading The till 8-12, Heading C# 13-13",
    ),
];

fn outline(name: &str, text: &str) -> String {
    let outline = Outline::of(Language::of(name, text).unwrap(), text);
    let lines = outline.symbols().map(|it| {
        format!("{:?} {} {}-{}", it.kind(), it.qualified_name(), it.line(), it.last_line())
    });
    lines.collect::<Vec<_>>().join(", ")
}

#[test]
fn definitions_are_found_and_comments_and_strings_hold_none() {
    let wrong = SAMPLES.iter().map(|(name, text, expected)| (outline(name, text), expected));
    let wrong: Vec<_> = wrong.filter(|(found, expected)| found != *expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn no_literal_hides_what_follows_it() {
    let ruby = [
        r##"def a(name = "#{caller.first[/`.*'/]} condition", &block); end"##,
        r##"x = "#{a =~ /'/ ? $' : b.split(%r{"})} #{a / 2} #{c.count ?'}""##,
        "x = <<sql\ndef ghost\nend\nsql",
        "run <<sql\n  sql\ndef ghost\nend\nsql",
        "list <<item\n  item",
        "x = <<~NEVER",
        r##"run("#{a", 1)"##,
        "run(%w[a",
    ];
    let shell = [
        r#"x="$(case $a in a) echo "it's";; (b) echo case;; esac)""#,
        r#"x="$(echo case)""#,
        r#"x="${a:-it's}""#,
        "x=${a",
    ];
    let cases: [(&str, &[&str], &str); 6] = [
        ("a.rb", &ruby, "def after; end\ny = '\ndef ghost; end\n'"),
        ("a.sh", &shell, "after() { :; }\ny='\nghost() { :; }\n'"),
        ("a.cs", &[r#"var t = $"{d:dd'th} {(a ? "}" : "'")}";"#], "class after {}"),
        ("a.py", &[r#"x = (f"{a[1:]:'>{n}}")"#, r#"print("""text"#], "def after(): pass"),
        ("a.js", &["x = `${a ? /`/ : b / 2}`;", "run(`${a"], "function after() {}"),
        ("a.rs", &["const A: &str = r#\"a\";"], "fn after() {}"),
    ];
    for (name, openings, rest) in cases {
        for opening in openings {
            let found = outline(name, &format!("{opening}\n{rest}\n"));
            assert!(found.contains(" after ") && !found.contains("ghost"), "{opening}: {found}");
        }
    }
    assert_eq!(outline("a.go", "package a\n`\nfunc ghost() {}\n`"), "");
}

#[test]
fn anonymous_classes_and_enum_constants_have_methods() {
    let text = "enum Op {\n  ADD(1) { int a() {} },\n  SUB(new Sum<>() { int b() {} });\n  Sum s = new Sum() { int c() {} };\n  static { run(new a.Sum() { @Override public void d() {} }); }\n}\n";
    let outline = Outline::of(Language::Java, text);
    let callables = outline.symbols().filter(|it| it.kind().is_callable());
    let found: Vec<_> = callables.map(|it| format!("{:?} {}", it.kind(), it.name())).collect();
    assert_eq!(found, ["Method a", "Method b", "Method c", "Method d"]);
}

#[test]
fn windows_line_ends_change_nothing() {
    for (name, text, expected) in SAMPLES {
        assert_eq!(outline(name, &text.replace('\n', "\r\n")), *expected);
    }
}

#[test]
fn a_mention_is_in_code_or_in_a_strings_hole() {
    let cases = [
        ("a.py", "till() # till\n'till' + f'till {till}' + tills", 2),
        ("a.js", "/* till */ `till ${a.till}`; <till a='till'>till</b>", 2),
        ("a.rb", "\"till #{till}\" + '#{till}' + send(:till)", 2),
        ("a.c", "#define A till\n\"till\"", 1),
        ("a.sh", "echo \"till $till\" '$till'; till", 2),
        ("a.txt", "till // till", 2),
    ];
    for (name, text, count) in cases {
        assert_eq!(mentions(Language::of(name, text), text, "till").len(), count, "{text}");
    }
}

#[test]
fn a_file_that_is_cut_and_spliced_anywhere_gives_lines_that_it_has() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let (name, own, _) = SAMPLES[random.usize(..SAMPLES.len())];
        let mut text = String::new();
        for _ in 0..random.usize(1..5) {
            let source = if random.bool() { own } else { SAMPLES[random.usize(..SAMPLES.len())].1 };
            let start = random.usize(..source.len());
            text += &source[start..random.usize(start..=source.len())];
            text += ["", "", "é", "\\", "\n"][random.usize(..5)];
        }
        let language = Language::of(name, own).unwrap();
        let lines = text.lines().count() as u32;
        for symbol in Outline::of(language, &text).symbols() {
            assert!(symbol.line() >= 1 && symbol.last_line() <= lines, "{name}: {text:?}");
        }
        mentions(Some(language), &text, "total");
    }
}

/// Recursion would overflow the stack here, and a quadratic scan would not finish.
#[test]
fn deep_or_endless_repetition_is_read_to_the_end() {
    let pieces = [
        "(",
        "{",
        "`${",
        "<a>{",
        "\"#{",
        "\"$(",
        "fn a ",
        "class A {",
        "a<",
        "/[",
        "def a\n",
        "\"#{\n",
        "a <<b\n",
    ];
    for (name, text, _) in SAMPLES {
        for piece in pieces {
            let repeated = format!("<?php {}", piece.repeat(5000));
            let outline = Outline::of(Language::of(name, text).unwrap(), &repeated);
            assert!(outline.symbols().all(|symbol| symbol.lineage().count() <= 33));
        }
    }
}
