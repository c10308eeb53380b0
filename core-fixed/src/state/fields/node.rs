//! Reading [`Fields`].

use super::{Fields, Token};

/// One value among a state's fields.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Node<'a> {
    pub(super) fields: &'a Fields,
    pub(super) tokens: &'a [u8],
}

/// The values in a list, a map or a struct.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Nodes<'a>(Node<'a>);

/// What a node is.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
#[doc(hidden)]
pub enum Value<'a> {
    Unit,
    None,
    Bool(bool),
    Signed(i128),
    Unsigned(u128),
    Float(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
    Some(Node<'a>),
    Newtype(&'a str, Node<'a>),
    Variant(&'a str, Node<'a>),
    Field(&'a str, Node<'a>),
    List(Nodes<'a>),
    /// Keys and values in turn.
    Map(Nodes<'a>),
    /// Each is a [`Value::Field`].
    Struct(Nodes<'a>),
}

impl<'a> Node<'a> {
    /// What it is.
    pub fn value(self) -> Value<'a> {
        let Some((token, tokens)) = Token::take(self.tokens) else { return Value::Unit };
        let (inner, word) = (Node { tokens, ..self }, |word| &*self.fields.words[word as usize]);
        match token {
            Token::Unit | Token::End => Value::Unit,
            Token::None => Value::None,
            Token::Bool(flag) => Value::Bool(flag),
            Token::Signed(number) => Value::Signed(number),
            Token::Unsigned(number) => Value::Unsigned(number),
            Token::Float(bits) => Value::Float(f64::from_bits(bits)),
            Token::Text(text) => Value::Text(text),
            Token::Bytes(bytes) => Value::Bytes(bytes),
            Token::Some => Value::Some(inner),
            Token::Newtype(name) => Value::Newtype(word(name), inner),
            Token::Variant(name) => Value::Variant(word(name), inner),
            Token::Field(name) => Value::Field(word(name), inner),
            Token::List => Value::List(Nodes(inner)),
            Token::Map => Value::Map(Nodes(inner)),
            Token::Struct => Value::Struct(Nodes(inner)),
        }
    }

    /// The name that [`Fields::name`] gave it.
    pub fn name(self) -> Option<&'a str> {
        self.fields.names.get(self.tokens).map(String::as_str)
    }

    /// Its bytes. Equal ones are equal values if [`Node::has_words_of`] the other.
    pub fn bytes(self) -> &'a [u8] {
        self.tokens
    }

    /// Whether a word has the same number in both.
    pub fn has_words_of(self, other: Node) -> bool {
        self.fields.words.iter().zip(&other.fields.words).all(|(own, other)| own == other)
    }
}

impl<'a> Iterator for Nodes<'a> {
    type Item = Node<'a>;

    fn next(&mut self) -> Option<Node<'a>> {
        let (all, mut depth) = (self.0.tokens, 0_usize);
        let mut rest = all;
        loop {
            let token;
            (token, rest) = Token::take(rest)?;
            depth = match token {
                Token::End => depth.checked_sub(1)?,
                _ => depth + usize::from(token.opens()),
            };
            if depth == 0 && !token.wraps() {
                self.0.tokens = rest;
                return Some(Node { tokens: &all[..all.len() - rest.len()], ..self.0 });
            }
        }
    }
}
