//! Markdown as a flat list of blocks of plain text, each with its line.

use std::sync::Arc;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::html::{self, Html};
use crate::id;

/// The level of a paragraph that is all bold, which people write in place of a heading.
pub(crate) const BOLD_HEADING: usize = 7;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Kind {
    Heading(usize),
    #[default]
    Paragraph,
    Item,
    /// With the names of its table's columns, in lower case.
    Row(Arc<[String]>),
    Code,
}

#[derive(Debug, Default)]
pub(crate) struct Block {
    pub(crate) kind: Kind,
    pub(crate) line: usize,
    /// How many lists it lies in.
    pub(crate) depth: usize,
    /// Line breaks and the backticks of code are kept. A row's cells are parted by tabs.
    pub(crate) text: String,
    /// Where its links and images lead, each with its line.
    pub(crate) targets: Vec<(usize, String)>,
}

impl Block {
    pub(crate) fn level(&self) -> Option<usize> {
        if let Kind::Heading(level) = self.kind { Some(level) } else { None }
    }

    /// Its text from the byte `start` on, and then where its links lead.
    pub(crate) fn with_targets(&self, start: usize) -> String {
        let targets = self.targets.iter().map(|(_, target)| target);
        targets.fold(self.text[start..].to_owned(), |text, target| text + " (" + target + ")")
    }

    /// A row's cells, each with the name of its column.
    pub(crate) fn cells(&self) -> impl Iterator<Item = (&str, &str)> {
        let columns: &[String] = if let Kind::Row(columns) = &self.kind { columns } else { &[] };
        columns.iter().map(String::as_str).zip(self.text.split('\t'))
    }
}

pub(crate) fn blocks(source: &str) -> Vec<Block> {
    let source = plain(source);
    let start = front_matter_bytes(&source);
    let line_ends: Vec<_> = source.match_indices('\n').map(|(at, _)| at).collect();
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    let mut reader = Reader { html: Html::of(&source), ..Reader::default() };
    for (event, range) in Parser::new_ext(&source[start..], options).into_offset_iter() {
        reader.read(event, 1 + line_ends.partition_point(|end| *end < start + range.start));
    }
    reader.end_block();
    reader.blocks.into_iter().flat_map(split_at_ids).collect()
}

/// Without what editors put in unasked.
fn plain(source: &str) -> String {
    let source = source.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let usual = |c| match c {
        '\r' => '\n',
        '\u{a0}' | '\u{202f}' => ' ',
        '\u{2010}' | '\u{2011}' => '-',
        '’' => '\'',
        '“' | '”' => '"',
        c => c,
    };
    source.chars().map(usual).collect()
}

/// The parser's own option would also take two rules in the middle of a document for front matter.
fn front_matter_bytes(source: &str) -> usize {
    let has_key = |rest: &&str| {
        rest.lines().next().is_some_and(|line| line.contains(':') && !line.starts_with('#'))
    };
    let rest = source.strip_prefix("---\n").filter(has_key);
    rest.and_then(|rest| rest.find("\n---\n")).map_or(0, |end| end + "---\n\n---\n".len())
}

#[derive(Default)]
struct Reader {
    html: Html,
    blocks: Vec<Block>,
    open: Block,
    columns: Arc<[String]>,
    lists: usize,
    quotes: usize,
    bold: usize,
    struck: usize,
    has_plain_text: bool,
}

impl Reader {
    fn read(&mut self, event: Event<'_>, line: usize) {
        match event {
            Event::Start(Tag::Heading { level, .. }) if self.quotes == 0 => {
                self.begin(Kind::Heading(level as usize), line)
            }
            // In a loose list, an item's text comes as a paragraph.
            Event::Start(Tag::Paragraph)
                if self.open.kind == Kind::Item && self.open.text.is_empty() => {}
            Event::Start(
                Tag::Paragraph | Tag::Heading { .. } | Tag::HtmlBlock | Tag::TableHead,
            ) => self.begin(Kind::Paragraph, line),
            Event::Start(Tag::Item) => self.begin(Kind::Item, line),
            Event::Start(Tag::CodeBlock(_)) => self.begin(Kind::Code, line),
            Event::Start(Tag::TableRow) => self.begin(Kind::Row(self.columns.clone()), line),
            Event::End(TagEnd::TableCell) => self.open.text.push('\t'),
            Event::End(TagEnd::TableHead) => {
                self.columns = std::mem::take(&mut self.open.text)
                    .split_terminator('\t')
                    .map(str::to_lowercase)
                    .collect();
            }
            Event::End(TagEnd::HtmlBlock) => {
                let text = std::mem::take(&mut self.open.text);
                html::targets(&text).for_each(|target| self.link(target, line));
                self.open.text = self.html.without_tags(&text);
                self.end_block();
            }
            Event::End(
                TagEnd::Paragraph
                | TagEnd::Heading(_)
                | TagEnd::Item
                | TagEnd::CodeBlock
                | TagEnd::TableRow,
            ) => self.end_block(),
            Event::Start(Tag::List(_)) => self.lists += 1,
            Event::End(TagEnd::List(_)) => self.lists -= 1,
            Event::Start(Tag::BlockQuote(_)) => self.quotes += 1,
            Event::End(TagEnd::BlockQuote(_)) => self.quotes -= 1,
            Event::Start(Tag::Strong) => self.bold += 1,
            Event::End(TagEnd::Strong) => self.bold -= 1,
            Event::Start(Tag::Strikethrough) => self.struck += 1,
            Event::End(TagEnd::Strikethrough) => self.struck -= 1,
            Event::Text(text) | Event::Html(text) => self.add(&text, line),
            Event::Code(code) => self.add(&format!("`{code}`"), line),
            Event::InlineHtml(tag) => {
                self.add(&self.html.without_tags(&tag), line);
                html::targets(&tag).for_each(|target| self.link(target, line));
            }
            // An autolink's text is its target.
            Event::Start(Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. }) => {}
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                self.link(&dest_url, line)
            }
            Event::SoftBreak | Event::HardBreak => self.open.text.push('\n'),
            _ => {}
        }
    }

    fn begin(&mut self, kind: Kind, line: usize) {
        self.end_block();
        self.open = Block { kind, line, depth: self.lists, ..Block::default() };
    }

    fn link(&mut self, target: &str, line: usize) {
        if self.struck == 0 {
            self.open.targets.push((line, target.to_owned()));
        }
    }

    /// What is struck out has been withdrawn.
    fn add(&mut self, text: &str, line: usize) {
        if self.open.line == 0 {
            self.begin(Kind::Paragraph, line);
        }
        if self.struck == 0 {
            self.has_plain_text |= self.bold == 0 && text.contains(char::is_alphanumeric);
            self.open.text.push_str(&text.replace('\t', " "));
        }
    }

    fn end_block(&mut self) {
        let (mut block, is_bold) =
            (std::mem::take(&mut self.open), !std::mem::take(&mut self.has_plain_text));
        let is_label =
            block.text.len() < 100 && !block.text.contains('\n') && !block.text.ends_with('.');
        if block.kind == Kind::Paragraph
            && is_bold
            && is_label
            && block.depth == 0
            && self.quotes == 0
        {
            block.kind = Kind::Heading(BOLD_HEADING);
        }
        if block.text.contains(char::is_alphanumeric) {
            self.blocks.push(block);
        }
    }
}

/// Requirements are often written one to a line, which Markdown joins into one paragraph.
fn split_at_ids(block: Block) -> Vec<Block> {
    if block.kind != Kind::Paragraph {
        return vec![block];
    }
    let opens = |line: &str| {
        id::leading(line).is_some_and(|(_, rest)| {
            rest.trim_start_matches([' ', '-', '–', '—', ']'])
                .starts_with(|c: char| c == ':' || c.is_uppercase())
        })
    };
    let mut parts: Vec<Block> = Vec::new();
    for (offset, line) in block.text.split('\n').enumerate() {
        match parts.last_mut().filter(|_| !opens(line)) {
            Some(last) => last.text.extend(["\n", line]),
            None => parts.push(Block {
                kind: Kind::Paragraph,
                line: block.line + offset,
                depth: block.depth,
                text: line.into(),
                targets: Vec::new(),
            }),
        }
    }
    for (line, target) in block.targets {
        let holder = parts.partition_point(|part| part.line <= line).saturating_sub(1);
        parts[holder].targets.push((line, target));
    }
    parts.retain(|part| !part.text.trim().is_empty());
    parts
}
