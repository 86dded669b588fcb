//! C, C++, C# and Java, where no keyword marks a function: each declaration is read as a whole.

use super::c_head::Head;
use super::{Found, constant_or, is_shouted, last_part, owner_of};
use crate::tokens::{Class, Tokens};
use crate::{Kind, Language};

/// What a run of tokens holds.
#[derive(Clone, Copy, PartialEq)]
enum Place<'a> {
    Namespace,
    /// The members of the type of this name.
    Type(&'a str),
    Code,
}

struct Parser<'a, 'b> {
    tokens: &'a Tokens<'a>,
    found: &'a mut Found<'b>,
    /// A list and not recursion, so that no nesting exhausts the stack.
    waiting: Vec<(Place<'a>, usize, usize)>,
    /// An old-style C function, whose parameters are declared before its body.
    bodiless: Option<usize>,
}

pub(super) fn parse(tokens: &Tokens<'_>, found: &mut Found<'_>) {
    for at in (0..tokens.len()).filter(|at| tokens.has_class(*at, Class::Directive)) {
        let mut words = tokens.text(at).split(|c: char| !c.is_alphanumeric() && c != '_');
        let name = words.by_ref().filter(|word| !word.is_empty()).nth(1);
        found.add(Kind::Macro, at, at).name = name.unwrap_or_default().into();
    }
    let waiting = vec![(Place::Namespace, 0, tokens.len())];
    let mut parser = Parser { tokens, found, waiting, bodiless: None };
    while let Some((place, mut at, limit)) = parser.waiting.pop() {
        while at < limit {
            let next = match place {
                Place::Code => parser.code(at, limit),
                _ => parser.declaration(place, at, limit),
            };
            at = next.max(at + 1);
        }
    }
}

impl<'a> Parser<'a, '_> {
    fn enter(&mut self, place: Place<'a>, open: usize) -> usize {
        let close = self.tokens.close(open);
        // A bracket that was left open holds the last token too.
        self.waiting.push((place, open + 1, close + usize::from(!self.tokens.is(close, "}"))));
        close + 1
    }

    /// Code defines only local types, the methods of anonymous ones, and C#'s local functions.
    fn code(&mut self, at: usize, limit: usize) -> usize {
        let tokens = self.tokens;
        let starts_statement =
            || matches!(tokens.before(at), "{" | "}" | ";" | ":" | "final" | "static");
        match tokens.text(at) {
            "new" if tokens.language == Language::Java => {
                let arguments = tokens.past_angles(last_part(tokens, at + 1, &["."]) + 1);
                let body = tokens.after(arguments);
                if tokens.is(arguments, "(") && tokens.is(body, "{") {
                    self.waiting.push((Place::Code, arguments, body));
                    return self.enter(Place::Type(""), body);
                }
            }
            word if tokens.is_word(at) && starts_statement() => {
                let is_type =
                    ["class", "struct", "union", "enum", "interface", "record"].contains(&word);
                let is_alias = word == "typedef" || (word == "using" && tokens.is(at + 2, "="));
                if is_type || is_alias || tokens.language == Language::CSharp {
                    let head = Head::read(tokens, at, limit);
                    let has_body = matches!(tokens.text(head.end), "{" | "=>");
                    let is_function = || {
                        let is_plain = |at: &usize| {
                            !matches!(tokens.text(*at), "new" | "return" | "." | "case" | "await")
                        };
                        head.parts.iter().all(is_plain)
                            && tokens.before(head.end) == ")"
                            && head.callable().is_some_and(|it| it.has_return_type)
                    };
                    if is_alias || (has_body && (head.declared_type().is_some() || is_function())) {
                        return self.declaration(Place::Code, at, limit);
                    }
                }
            }
            _ => {}
        }
        at + 1
    }

    /// Reads one declaration, and returns where the next starts.
    fn declaration(&mut self, place: Place<'a>, at: usize, limit: usize) -> usize {
        let tokens = self.tokens;
        let head = Head::read(tokens, at, limit);
        let (end, has_body) = (head.end, tokens.is(head.end, "{") && head.end < limit);
        if let Some(keyword) = head.position("namespace").filter(|_| self.has_namespaces()) {
            let first = head.parts[keyword] + 1;
            if tokens.is_word(first) && (has_body || tokens.language == Language::CSharp) {
                let name = last_part(tokens, first, &[".", "::"]);
                let last = if has_body { end } else { limit - 1 };
                self.found.add(Kind::Module, name, last).owner =
                    owner_of(tokens, name, &[".", "::"]);
            }
            return if has_body { self.enter(Place::Namespace, end) } else { end + 1 };
        }
        if has_body && tokens.has_class(end.wrapping_sub(1), Class::Literal) && head.has("extern") {
            return self.enter(place, end);
        }
        if let Some((kind, name)) = head.declared_type()
            && (has_body || !tokens.language.is_c())
        {
            return self.type_body(&head, kind, name, limit);
        }
        let last = if has_body || tokens.is(end, ";") { end } else { self.initialiser(end, limit) };
        if head.has("typedef") && tokens.language.is_c() {
            head.declarators().for_each(|name| _ = self.found.add(Kind::Type, name, last));
        } else if tokens.is(end, "=") && head.text(head.parts.len().wrapping_sub(2)) == "using" {
            self.found.add(Kind::Type, end - 1, last);
        } else if (has_body || !matches!(head.text(0), "using" | "import" | "package" | "friend"))
            && !self.function(&head, place, last)
        {
            self.variables(&head, place, last);
        }
        if has_body { self.enter(Place::Code, end) } else { last + 1 }
    }

    fn has_namespaces(&self) -> bool {
        matches!(self.tokens.language, Language::Cpp | Language::CSharp)
    }

    /// Returns the semicolon after the value that starts at `from`.
    fn initialiser(&mut self, from: usize, limit: usize) -> usize {
        if !matches!(self.tokens.text(from), "=" | "=>") {
            return from.saturating_sub(1);
        }
        let mut rest = self.tokens.siblings(from).take_while(|at| *at < limit);
        let last = rest.find(|at| self.tokens.is(*at, ";")).unwrap_or(limit - 1);
        self.waiting.push((Place::Code, from + 1, last));
        last
    }

    fn type_body(
        &mut self,
        head: &Head<'_>,
        kind: Kind,
        name: Option<usize>,
        limit: usize,
    ) -> usize {
        let (tokens, open) = (self.tokens, head.end);
        if let Some(name) = name {
            self.found.add(kind, name, open).owner = head.owner_of(name);
        }
        if !tokens.is(open, "{") {
            return open + 1;
        }
        let (members, next) =
            (Place::Type(name.map_or("", |name| tokens.text(name))), tokens.after(open));
        if kind == Kind::Enum {
            self.found.add_items(Kind::Variant, open);
            // Java's constants may have bodies, and members may follow them.
            for at in tokens.siblings(open + 1) {
                match tokens.text(at) {
                    "{" => _ = self.enter(members, at),
                    "(" => self.waiting.push((Place::Code, at + 1, tokens.close(at))),
                    ";" => {
                        self.waiting.push((members, at + 1, next - 1));
                        break;
                    }
                    _ => {}
                }
            }
        } else {
            self.enter(members, open);
        }
        if !tokens.language.is_c() {
            return next;
        }
        let tail = Head::read(tokens, next, limit);
        if !tokens.is(tail.end, ";") {
            return next;
        }
        for (index, declared) in tail.declarators().enumerate() {
            if !head.has("typedef") {
                self.found.add(Kind::Variable, declared, declared);
            } else if name.is_none() && index == 0 {
                // An anonymous type goes by its alias.
                self.found.add(kind, open, tail.end).name = tokens.text(declared).into();
            } else if name.is_none_or(|name| tokens.text(name) != tokens.text(declared)) {
                self.found.add(Kind::Type, declared, declared);
            }
        }
        tail.end + 1
    }

    fn function(&mut self, head: &Head<'_>, place: Place<'_>, last: usize) -> bool {
        let tokens = self.tokens;
        let has_body = matches!(tokens.text(head.end), "{" | "=>");
        let Some(callable) = head.callable() else {
            let old_style = self.bodiless.filter(|_| has_body && head.parts.is_empty());
            old_style.map(|name| self.found.add(Kind::Function, name, last));
            self.bodiless.take_if(|_| has_body);
            return false;
        };
        let (name, owner) = (tokens.text(callable.name), head.owner_of(callable.name));
        let is_constructor = callable.spelling.is_none()
            && (place == Place::Type(name) || owner.rsplit('.').next() == Some(name));
        let is_declared = tokens.language.is_c()
            && !has_body
            && !matches!(tokens.text(head.end + 1), "default" | "0");
        if is_declared && !is_constructor && (is_shouted(name) || !callable.has_return_type) {
            return false;
        }
        if is_declared && tokens.language == Language::C && tokens.before(head.end) != ")" {
            self.bodiless = Some(callable.name);
            return true;
        }
        let kind = match () {
            () if head.has("delegate") && tokens.language == Language::CSharp => Kind::Type,
            () if is_declared => Kind::Declaration,
            () if is_constructor => Kind::Constructor,
            // A call among C#'s top-level statements.
            () if !has_body && place == Place::Namespace && !tokens.language.is_c() => return true,
            () if matches!(place, Place::Type(_)) => Kind::Method,
            () => Kind::Function,
        };
        let function = self.found.add(kind, callable.name, last);
        function.owner = owner;
        if let Some(spelling) = callable.spelling {
            function.name = spelling;
        }
        true
    }

    fn variables(&mut self, head: &Head<'_>, place: Place<'_>, last: usize) {
        let tokens = self.tokens;
        let is_forward = head.parts.len() == 2 && head.declared_type().is_some();
        if head.parts.len() < 2 || is_forward || head.has("extern") || self.bodiless.is_some() {
            return;
        }
        for name in head.declarators().filter(|name| *name != head.parts[0]) {
            let kind = match place {
                // The compact constructor of a Java record.
                Place::Type(own) if tokens.is(name, own) && tokens.language == Language::Java => {
                    Kind::Constructor
                }
                Place::Type(_) => constant_or(Kind::Field, tokens.text(name)),
                _ => constant_or(Kind::Variable, tokens.text(name)),
            };
            let last = if tokens.is(name + 1, ",") { name } else { last };
            self.found.add(kind, name, last).owner = head.owner_of(name);
        }
    }
}
