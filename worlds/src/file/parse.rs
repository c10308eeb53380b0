//! From TOML's tokens to a tree.
//!
//! `toml_parser` finds the tokens, and decodes keys, strings and numbers. They are taken one at a time here, since its
//! own parser wants them all in a list, at 24 bytes each, and the `toml` crate stops at parts that are 40 deep.

use super::tree::{Children, Data, Form, Key, NodeId, Tree};
use super::{FileError, normalized, quoted};
use std::borrow::Cow;
use toml_parser::decoder::ScalarKind;
use toml_parser::lexer::{Lexer, TokenKind as Kind};
use toml_parser::{Expected, ParseError, Raw, Source, Span};

/// How deep tables and lists may lie in each other. A part takes two levels.
pub(super) const MAX_DEPTH: usize = 256;

/// A table or a list that is being filled.
#[derive(Clone, Copy)]
struct Place {
    node: NodeId,
    depth: usize,
}

struct Parser<'a> {
    tree: Tree<'a>,
    lexer: Lexer<'a>,
    /// The token that comes next. It is never a space.
    kind: Kind,
    span: Span,
}

pub(super) fn parse(text: &str) -> Result<Tree<'_>, FileError> {
    let lexer = Source::new(text).lex();
    let mut parser =
        Parser { tree: Tree::new(text), lexer, kind: Kind::Eof, span: Span::default() };
    parser.advance();
    let mut table = Place { node: NodeId::ROOT, depth: 0 };
    loop {
        parser.skip_lines()?;
        match parser.kind {
            Kind::Eof => return Ok(parser.tree),
            Kind::LeftSquareBracket => table = parser.header()?,
            _ => parser.key_and_value(table)?,
        }
        if !matches!(parser.kind, Kind::Newline | Kind::Comment | Kind::Eof) {
            return Err(parser.expected("the end of the line"));
        }
    }
}

/// The text of the string at an offset, before it was normalized.
pub(super) fn string_at(text: &str, offset: usize) -> Cow<'_, str> {
    let (rest, mut string) = (Source::new(&text[offset..]), Cow::Borrowed(""));
    if let Some(raw) = rest.lex().next().and_then(|token| rest.get(token)) {
        _ = raw.decode_scalar(&mut string, &mut ());
    }
    string
}

impl<'a> Parser<'a> {
    fn advance(&mut self) {
        if let Some(token) = self.lexer.find(|token| token.kind() != Kind::Whitespace) {
            (self.kind, self.span) = (token.kind(), token.span());
        }
    }

    /// Passes the next token if it is of this kind.
    fn take(&mut self, kind: Kind) -> bool {
        let is_next = self.kind == kind;
        if is_next {
            self.advance();
        }
        is_next
    }

    fn raw(&self, kind: Kind, span: Span) -> Raw<'a> {
        Raw::new_unchecked(&self.tree.source()[span.start()..span.end()], kind.encoding(), span)
    }

    fn expected(&self, what: &str) -> FileError {
        let found = match self.kind {
            Kind::Newline | Kind::Comment => "the end of the line".into(),
            Kind::Eof => "the end of the file".into(),
            _ => quoted(self.raw(self.kind, self.span).as_str()),
        };
        invalid(self.span.start(), format!("expected {what}, but found {found}"))
    }

    /// Passes line ends and comments.
    fn skip_lines(&mut self) -> Result<(), FileError> {
        while matches!(self.kind, Kind::Newline | Kind::Comment) {
            if self.kind == Kind::Comment {
                checked(|fault| self.raw(self.kind, self.span).decode_comment(fault))?;
            }
            self.advance();
        }
        Ok(())
    }

    /// `[a.b]` or `[[a.b]]`. It gives the table that the lines after it fill.
    fn header(&mut self) -> Result<Place, FileError> {
        let start = self.span.start();
        let is_list = self.tree.source()[start..].starts_with("[[");
        let brackets = if is_list { "]]" } else { "]" };
        (0..brackets.len()).for_each(|_| self.advance());
        let (table, key) = self.path(Place { node: NodeId::ROOT, depth: 0 }, Form::Implied)?;
        if !self.tree.source()[self.span.start()..].starts_with(brackets) {
            return Err(self.expected(&format!("`{brackets}`")));
        }
        (0..brackets.len()).for_each(|_| self.advance());

        let (offset, empty) = (start as u32, Children::default());
        let known = self.tree.find(table.node, self.tree.text(key.text));
        let node = match known.map(|node| (node, self.tree.node(node).data)) {
            None if is_list => {
                self.tree.add(table.node, key, offset, Data::List(empty, Form::Header))
            }
            None => self.tree.add(table.node, key, offset, Data::Table(empty, Form::Header)),
            Some((node, Data::List(_, Form::Header))) if is_list => node,
            Some((node, Data::Table(children, Form::Implied))) if !is_list => {
                let implied = self.tree.node_mut(node);
                (implied.offset, implied.data) = (offset, Data::Table(children, Form::Header));
                node
            }
            Some(_) => return Err(self.given_twice(key)),
        };
        let node = match is_list {
            true => self.tree.add(node, key, offset, Data::Table(empty, Form::Header)),
            false => node,
        };
        table.under(node, offset)
    }

    fn key_and_value(&mut self, table: Place) -> Result<(), FileError> {
        let is_inline = matches!(self.tree.node(table.node).data, Data::Table(_, Form::Inline));
        let (table, key) = self.path(table, Form::Dotted)?;
        if is_inline {
            self.skip_lines()?;
        }
        if !self.take(Kind::Equals) {
            return Err(self.expected("`=`"));
        }
        if is_inline {
            self.skip_lines()?;
        }
        match self.tree.find(table.node, self.tree.text(key.text)) {
            Some(_) => Err(self.given_twice(key)),
            None => self.value(table, key),
        }
    }

    /// `a.b.c`. It gives the table `b`, which it makes in this form if it has to, and the key `c`.
    fn path(&mut self, mut table: Place, form: Form) -> Result<(Place, Key), FileError> {
        loop {
            let key = self.key()?;
            if !self.take(Kind::Dot) {
                return Ok((table, key));
            }
            let node = self.table_on_path(table.node, key, form);
            table = table.under(node.ok_or_else(|| self.given_twice(key))?, key.offset)?;
        }
    }

    /// `None` if the key holds what cannot be added to in this way.
    fn table_on_path(&mut self, parent: NodeId, key: Key, form: Form) -> Option<NodeId> {
        let Some(node) = self.tree.find(parent, self.tree.text(key.text)) else {
            let data = Data::Table(Children::default(), form);
            return Some(self.tree.add(parent, key, key.offset, data));
        };
        let is_header = form == Form::Implied;
        match &mut self.tree.node_mut(node).data {
            Data::Table(_, own @ Form::Implied) => {
                *own = form;
                Some(node)
            }
            Data::Table(_, Form::Dotted) => Some(node),
            Data::Table(_, Form::Header) if is_header => Some(node),
            Data::List(_, Form::Header) if is_header => self.tree.last_child(node),
            _ => None,
        }
    }

    fn key(&mut self) -> Result<Key, FileError> {
        if self.kind != Kind::Atom && self.kind.encoding().is_none() {
            return Err(self.expected("a key"));
        }
        let (offset, mut text) = (self.span.start(), Cow::Borrowed(""));
        checked(|fault| self.raw(self.kind, self.span).decode_key(&mut text, fault))?;
        self.advance();
        Ok(Key { text: self.tree.keep(&normalized(&text), offset), offset: offset as u32 })
    }

    fn given_twice(&self, key: Key) -> FileError {
        let name = quoted(self.tree.text(key.text));
        let error =
            invalid(key.offset as usize, format!("duplicate key: {name} has been given already"));
        match name.is_ascii() {
            true => error,
            false => error.with_help(
                "two names are the same if only the way that their accents are stored differs",
            ),
        }
    }

    fn value(&mut self, parent: Place, key: Key) -> Result<(), FileError> {
        let (offset, empty) = (self.span.start() as u32, Children::default());
        let (data, closing) = match self.kind {
            Kind::LeftSquareBracket => (Data::List(empty, Form::Inline), Kind::RightSquareBracket),
            Kind::LeftCurlyBracket => (Data::Table(empty, Form::Inline), Kind::RightCurlyBracket),
            _ => {
                let data = self.scalar()?;
                self.tree.add(parent.node, key, offset, data);
                return Ok(());
            }
        };
        let own = parent.under(self.tree.add(parent.node, key, offset, data), offset)?;
        self.advance();
        loop {
            self.skip_lines()?;
            if self.take(closing) {
                return Ok(());
            }
            match data {
                Data::List(..) => self.value(own, key)?,
                _ => self.key_and_value(own)?,
            }
            self.skip_lines()?;
            if !self.take(Kind::Comma) && self.kind != closing {
                return Err(self.expected(&format!("`,` or {}", closing.description())));
            }
        }
    }

    fn scalar(&mut self) -> Result<Data, FileError> {
        let is_bare = |kind| matches!(kind, Kind::Atom | Kind::Dot);
        let (kind, mut span) = (self.kind, self.span);
        if !is_bare(kind) && kind.encoding().is_none() {
            return Err(self.expected("a value"));
        }
        self.advance();
        // A decimal point is a token of its own, and a date may have a space in it.
        while is_bare(kind) && is_bare(self.kind) {
            span = span.append(self.span);
            self.advance();
        }
        let mut text = Cow::Borrowed("");
        let scalar = checked(|fault| self.raw(kind, span).decode_scalar(&mut text, fault))?;
        let text = self.tree.keep(&normalized(&text), span.start());
        Ok(match scalar {
            ScalarKind::String => Data::String(text),
            ScalarKind::Integer(radix) => {
                Data::Integer { digits: text, radix: radix.value() as u8 }
            }
            ScalarKind::Float => Data::Float(text),
            ScalarKind::Boolean(flag) => Data::Flag(flag),
            ScalarKind::DateTime => Data::Date,
        })
    }
}

impl Place {
    fn under(self, node: NodeId, offset: u32) -> Result<Place, FileError> {
        let cause = "this is past the limit on nesting, which is 64 for parts, and 256 for tables and lists";
        match self.depth < MAX_DEPTH {
            true => Ok(Place { node, depth: self.depth + 1 }),
            false => Err(FileError::at(offset as usize, cause)),
        }
    }
}

fn invalid(offset: usize, why: String) -> FileError {
    FileError::at(offset, format!("this is not valid TOML: {why}"))
}

/// Runs one of the library's decoders, and gives the first fault that it reports.
fn checked<T>(decode: impl FnOnce(&mut Option<ParseError>) -> T) -> Result<T, FileError> {
    let mut fault = None;
    let decoded = decode(&mut fault);
    let Some(fault) = fault else { return Ok(decoded) };
    let spelled = |expected: &Expected| match expected {
        Expected::Literal(text) => Some(quoted(text)),
        Expected::Description(text) => Some(text.to_string()),
        _ => None,
    };
    let choices = Vec::from_iter(fault.expected().unwrap_or_default().iter().filter_map(spelled));
    let why = match choices.is_empty() {
        true => fault.description().into(),
        false => format!("{}, expected {}", fault.description(), choices.join(", ")),
    };
    Err(invalid(fault.unexpected().or(fault.context()).map_or(0, |span| span.start()), why))
}
