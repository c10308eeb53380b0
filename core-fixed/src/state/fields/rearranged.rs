//! Moving a state's fields about, for a revision that keeps them in other places.

use super::{Fields, Node, Token, Value};

/// A value that is made of new containers, and of values that are kept as they are.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
#[doc(hidden)]
pub enum Rearranged<'a> {
    Kept(Node<'a>),
    Bool(bool),
    Text(&'a str),
    Unsigned(u128),
    Variant(&'a str, Box<Rearranged<'a>>),
    List(Vec<Rearranged<'a>>),
    Map(Vec<[Rearranged<'a>; 2]>),
    Struct(Vec<(&'a str, Rearranged<'a>)>),
}

impl<'a> Node<'a> {
    /// What is inside any newtypes and `Some`s, unless it is `None`.
    pub fn inner(self) -> Option<Node<'a>> {
        match self.value() {
            Value::Newtype(_, inner) | Value::Some(inner) => inner.inner(),
            Value::None => None,
            _ => Some(self),
        }
    }

    /// The field at a path of names, which has dots between them.
    pub fn at(self, path: &str) -> Option<Node<'a>> {
        path.split('.').try_fold(self, |node, name| {
            let Value::Struct(mut fields) = node.inner()?.value() else { return None };
            fields.find_map(|field| match field.value() {
                Value::Field(own, value) if own == name => Some(value),
                _ => None,
            })
        })
    }
}

impl Fields {
    /// Makes new fields. Each node that is kept must be one of these fields'.
    #[doc(hidden)]
    pub fn rearranged(&self, root: &Rearranged) -> Fields {
        let (words, names) = (self.words.clone(), self.names.clone());
        let mut fields = Fields { words, tokens: Vec::new(), names };
        fields.append(root);
        fields
    }

    fn append(&mut self, value: &Rearranged) {
        match value {
            Rearranged::Kept(node) => self.tokens.extend(node.tokens),
            Rearranged::Bool(flag) => self.put(Token::Bool(*flag)),
            Rearranged::Text(text) => self.put(Token::Text(text)),
            Rearranged::Unsigned(number) => self.put(Token::Unsigned(*number)),
            Rearranged::Variant(name, inner) => self.append_named(Token::Variant, name, inner),
            Rearranged::List(items) => self.append_all(Token::List, items),
            Rearranged::Map(entries) => self.append_all(Token::Map, entries.as_flattened()),
            Rearranged::Struct(fields) => {
                self.put(Token::Struct);
                for (name, inner) in fields {
                    self.append_named(Token::Field, name, inner);
                }
                self.put(Token::End);
            }
        }
    }

    fn append_all(&mut self, opening: Token, items: &[Rearranged]) {
        self.put(opening);
        items.iter().for_each(|item| self.append(item));
        self.put(Token::End);
    }

    fn append_named(&mut self, token: fn(u32) -> Token<'static>, name: &str, inner: &Rearranged) {
        let place = self.words.iter().position(|word| word == name).unwrap_or_else(|| {
            self.words.push(name.into());
            self.words.len() - 1
        });
        self.put(token(place as u32));
        self.append(inner);
    }

    fn put(&mut self, token: Token) {
        postcard::to_io(&token, &mut self.tokens).expect("a list of bytes takes any token");
    }
}
