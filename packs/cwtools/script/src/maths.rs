//! Inline maths: `@[ a * (b + 2) ]`.

const MAX_NESTING: usize = 64;

/// What stands between the brackets.
pub fn expression(word: &str) -> Option<&str> {
    word.strip_prefix("@[").or_else(|| word.strip_prefix("@\\["))?.strip_suffix(']')
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '$')
}

/// The constants that an expression names, without their `@`.
pub fn constants(expression: &str) -> impl Iterator<Item = &str> {
    let words = expression.split(|c| !is_name_part(c));
    words.filter(|word| word.starts_with(char::is_alphabetic) && !word.contains('$'))
}

/// `None` if the expression is malformed or `constant` does not know one of its names.
pub fn evaluate(expression: &str, constant: &mut dyn FnMut(&str) -> Option<f64>) -> Option<f64> {
    let mut reader = Reader { rest: expression, constant };
    reader.sum(0).filter(|_| reader.rest.trim().is_empty())
}

/// Text with parameters or comments cannot be judged as it stands.
pub(crate) fn is_malformed(expression: &str) -> bool {
    let mut constant = |name: &str| name.contains(char::is_alphabetic).then_some(1.0);
    evaluate(expression, &mut constant).is_none()
        && !expression.contains(['$', '#'])
        && !expression.contains("[[")
}

struct Reader<'a> {
    rest: &'a str,
    constant: &'a mut dyn FnMut(&str) -> Option<f64>,
}

impl Reader<'_> {
    fn take(&mut self, signs: &str) -> Option<char> {
        self.rest = self.rest.trim_start();
        let sign = self.rest.chars().next().filter(|&c| signs.contains(c))?;
        self.rest = &self.rest[1..];
        Some(sign)
    }

    fn sum(&mut self, depth: usize) -> Option<f64> {
        let mut total = self.product(depth)?;
        while let Some(sign) = self.take("+-") {
            let term = self.product(depth)?;
            total += if sign == '+' { term } else { -term };
        }
        Some(total)
    }

    fn product(&mut self, depth: usize) -> Option<f64> {
        let mut total = self.factor(depth)?;
        while let Some(sign) = self.take("*/%") {
            total = match (sign, self.factor(depth)?) {
                ('*', factor) => total * factor,
                // Mods test for equality by dividing by zero, which the game survives.
                (_, 0.0) => 0.0,
                ('/', factor) => total / factor,
                (_, factor) => total % factor,
            };
        }
        Some(total)
    }

    fn factor(&mut self, depth: usize) -> Option<f64> {
        if depth > MAX_NESTING {
            return None;
        }
        self.take("+");
        self.take("@").and_then(|_| self.take("\\"));
        match self.take("-(|[") {
            Some('[') => self.sum(depth + 1).filter(|_| self.take("]").is_some()),
            Some('-') => self.factor(depth + 1).map(|value| -value),
            Some('(') => self.sum(depth + 1).filter(|_| self.take(")").is_some()),
            Some(_) => self.sum(depth + 1).filter(|_| self.take("|").is_some()).map(f64::abs),
            None => {
                let length = self.rest.find(|c| !is_name_part(c)).unwrap_or(self.rest.len());
                let word;
                (word, self.rest) = self.rest.split_at(length);
                word.parse().ok().or_else(|| (self.constant)(word))
            }
        }
    }
}
