//! An ordered map made of pages.

use super::{Digest, Page, digest::Pass};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer, de, ser::SerializeMap, ser::SerializeTuple,
};
use std::marker::PhantomData;

/// Each branch splits on this many bits of the key, from the top.
const DIGIT_BITS: u32 = 4;
const FAN_OUT: usize = 1 << DIGIT_BITS;
const TOP_SHIFT: u32 = u32::BITS - DIGIT_BITS;
/// The most branches above a leaf.
const MOST_BRANCHES: usize = (u32::BITS / DIGIT_BITS) as usize;

/// A map from `u32` keys, iterated in key order, whose clones share all that neither has written.
///
/// Cloning costs nothing, and a write or a hash costs one path down the tree.
/// `K` is the kind of id that the keys are, which gives them names in a desync's paths.
#[derive(Debug)]
pub struct PagedMap<V, K = u32> {
    root: Page<Node<V>>,
    keys: PhantomData<K>,
}

/// A newtype of a `u32` that keys a [`PagedMap`].
pub trait Key {
    /// Its name in serde.
    const NAME: &'static str;
}

impl Key for u32 {
    const NAME: &'static str = "u32";
}

struct Keyed<K>(u32, PhantomData<K>);

impl<K: Key> Serialize for Keyed<K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(K::NAME, &self.0)
    }
}

/// A subtree is a leaf exactly when it has at most `FAN_OUT` entries. So the tree's shape, and its
/// hash, depend on the entries alone and not on the order in which they came and went.
#[derive(Clone, Debug, Serialize)]
enum Node<V> {
    Leaf(Vec<(u32, V)>),
    Branch { len: u32, children: [Option<Page<Node<V>>>; FAN_OUT] },
}

fn digit(key: u32, shift: u32) -> usize {
    (key >> shift) as usize % FAN_OUT
}

fn position<V>(entries: &[(u32, V)], key: u32) -> Result<usize, usize> {
    // Serial numbers mostly run on with no gap, and then one look does. Bisecting large entries waits on memory.
    let guess = entries.first().map_or(0, |first| key.wrapping_sub(first.0) as usize);
    if entries.get(guess).is_some_and(|entry| entry.0 == key) {
        return Ok(guess);
    }
    entries.binary_search_by_key(&key, |entry| entry.0)
}

impl<V> Node<V> {
    fn len(&self) -> usize {
        match self {
            Node::Leaf(entries) => entries.len(),
            Node::Branch { len, .. } => *len as usize,
        }
    }

    fn iter(&self) -> Iter<'_, V> {
        let mut iter = Iter { entries: &[], unvisited: [&[]; MOST_BRANCHES], depth: 0 };
        iter.enter(self);
        iter
    }
}

/// A subtree's entries, in key order. It is compiled for every type of value, so it is kept to plain loops.
struct Iter<'a, V> {
    /// The rest of the leaf.
    entries: &'a [(u32, V)],
    /// The rest of the children of each branch above that. The first `depth` count.
    unvisited: [&'a [Option<Page<Node<V>>>]; MOST_BRANCHES],
    depth: usize,
}

impl<'a, V> Iter<'a, V> {
    fn enter(&mut self, node: &'a Node<V>) {
        match node {
            Node::Leaf(entries) => self.entries = entries,
            Node::Branch { children, .. } => {
                self.unvisited[self.depth] = children;
                self.depth += 1;
            }
        }
    }

    #[inline(never)]
    fn find_next_leaf(&mut self) {
        while self.entries.is_empty() && self.depth > 0 {
            match self.unvisited[self.depth - 1].split_off_first() {
                Some(Some(child)) => self.enter(child),
                Some(None) => {}
                None => self.depth -= 1,
            }
        }
    }
}

impl<'a, V> Iterator for Iter<'a, V> {
    type Item = (u32, &'a V);

    fn next(&mut self) -> Option<(u32, &'a V)> {
        if self.entries.is_empty() {
            self.find_next_leaf();
        }
        let (key, value) = self.entries.split_off_first()?;
        Some((*key, value))
    }
}

impl<V: Clone> Node<V> {
    /// Adds a key that is not there.
    fn add(&mut self, key: u32, value: V, shift: u32) {
        match self {
            Node::Leaf(entries) if entries.len() < FAN_OUT => {
                let (Ok(at) | Err(at)) = position(entries, key);
                entries.insert(at, (key, value));
            }
            Node::Leaf(entries) => {
                let entries = std::mem::take(entries);
                *self = Node::Branch { len: 0, children: [const { None }; FAN_OUT] };
                for (key, value) in entries {
                    self.add(key, value, shift);
                }
                self.add(key, value, shift);
            }
            Node::Branch { len, children } => {
                *len += 1;
                let child = children[digit(key, shift)]
                    .get_or_insert_with(|| Page::new(Node::Leaf(Vec::new())));
                child.write().add(key, value, shift - DIGIT_BITS);
            }
        }
    }

    /// Takes out a key that is there.
    fn take(&mut self, key: u32, shift: u32) -> Option<V> {
        match self {
            Node::Leaf(entries) => Some(entries.remove(position(entries, key).ok()?).1),
            Node::Branch { len, children } => {
                let child = &mut children[digit(key, shift)];
                let value = child.as_mut()?.write().take(key, shift - DIGIT_BITS)?;
                child.take_if(|child| child.len() == 0);
                *len -= 1;
                if self.len() <= FAN_OUT {
                    let mut entries = Vec::with_capacity(FAN_OUT);
                    for (key, value) in self.iter() {
                        entries.push((key, value.clone()));
                    }
                    *self = Node::Leaf(entries);
                }
                Some(value)
            }
        }
    }

    fn get_mut(&mut self, key: u32, shift: u32) -> Option<&mut V> {
        match self {
            Node::Leaf(entries) => position(entries, key).ok().map(|at| &mut entries[at].1),
            Node::Branch { children, .. } => {
                children[digit(key, shift)].as_mut()?.write().get_mut(key, shift - DIGIT_BITS)
            }
        }
    }
}

impl<V, K> PagedMap<V, K> {
    /// How many entries there are.
    pub fn len(&self) -> usize {
        self.root.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether two maps are clones that neither has written since.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        self.root.is_shared_with(&other.root)
    }

    /// The value at `key`.
    pub fn get(&self, key: u32) -> Option<&V> {
        self.leaf_from(key).first().map(|entry| &entry.1)
    }

    /// Does as [`PagedMap::get`], and at once when each key is the next one in the map.
    #[inline]
    #[doc(hidden)]
    pub fn reader<'a>(&'a self) -> impl FnMut(u32) -> Option<&'a V> {
        let mut ahead: &[(u32, V)] = &[];
        move |key| {
            if ahead.first().is_none_or(|entry| entry.0 != key) {
                ahead = self.leaf_from(key);
            }
            ahead.split_off_first().map(|entry| &entry.1)
        }
    }

    /// The entry at `key` and those after it in its leaf, or nothing.
    #[inline]
    fn leaf_from(&self, key: u32) -> &[(u32, V)] {
        let (mut node, mut shift) = (&*self.root, TOP_SHIFT);
        loop {
            match node {
                Node::Leaf(entries) => {
                    return position(entries, key).map_or(&[], |at| &entries[at..]);
                }
                Node::Branch { children, .. } => match &children[digit(key, shift)] {
                    Some(child) => node = child,
                    None => return &[],
                },
            }
            shift -= DIGIT_BITS;
        }
    }

    /// The entries, in key order.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &V)> {
        self.root.iter()
    }

    /// In order, every key whose entry may differ between two maps. It skips the pages that they
    /// share, so between a map and its snapshot it costs what was written.
    #[doc(hidden)]
    pub fn keys_that_may_differ(&self, other: &Self) -> Vec<u32> {
        type Child<'a, V> = Option<&'a Page<Node<V>>>;
        fn walk<V>(a: Child<V>, b: Child<V>, keys: &mut Vec<u32>) {
            if let (Some(a), Some(b)) = (a, b) {
                if a.is_shared_with(b) {
                    return;
                }
                if let (Node::Branch { children: a, .. }, Node::Branch { children: b, .. }) =
                    (&**a, &**b)
                {
                    return a.iter().zip(b).for_each(|(a, b)| walk(a.as_ref(), b.as_ref(), keys));
                }
            }
            for node in [a, b].into_iter().flatten() {
                keys.extend(node.iter().map(|entry| entry.0));
            }
        }
        let mut keys = Vec::new();
        walk(Some(&self.root), Some(&other.root), &mut keys);
        keys.sort_unstable();
        keys.dedup();
        keys
    }
}

impl<V: Clone, K> PagedMap<V, K> {
    /// The value at `key`, to write.
    pub fn get_mut(&mut self, key: u32) -> Option<&mut V> {
        self.get(key)?;
        self.root.write().get_mut(key, TOP_SHIFT)
    }

    /// Sets the value at `key`.
    pub fn insert(&mut self, key: u32, value: V) {
        match self.get_mut(key) {
            Some(old) => *old = value,
            None => self.root.write().add(key, value, TOP_SHIFT),
        }
    }

    /// Takes out the value at `key`.
    pub fn remove(&mut self, key: u32) -> Option<V> {
        self.get(key)?;
        self.root.write().take(key, TOP_SHIFT)
    }
}

impl<V, K> Default for PagedMap<V, K> {
    fn default() -> Self {
        PagedMap { root: Page::new(Node::Leaf(Vec::new())), keys: PhantomData }
    }
}

impl<V, K> Clone for PagedMap<V, K> {
    fn clone(&self) -> Self {
        PagedMap { root: self.root.clone(), keys: PhantomData }
    }
}

/// A subtree as a page whose bytes are just its entries', so that the map's bytes are those of a plain one.
struct Subtree<'a, V>(&'a Page<Node<V>>);
struct Entries<'a, V>(&'a Node<V>);

impl<V: Serialize> Serialize for Subtree<'_, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        super::split::page((self.0.digest(), true), serializer, &Entries(self.0))
    }
}

impl<V: Serialize> Serialize for Entries<'_, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut all = serializer.serialize_tuple(0)?;
        match self.0 {
            Node::Leaf(entries) => {
                for entry in entries {
                    all.serialize_element(entry)?;
                }
            }
            Node::Branch { children, .. } => {
                for child in children.iter().flatten() {
                    all.serialize_element(&Subtree(child))?;
                }
            }
        }
        all.end()
    }
}

impl<V: Serialize, K: Key> Serialize for PagedMap<V, K> {
    #[inline(never)]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match Pass::current() {
            Pass::Contents => {}
            Pass::Split => return (self.len() as u64, Subtree(&self.root)).serialize(serializer),
            Pass::Hash => return self.root.digest().serialize(serializer),
            Pass::FreshHash => return Digest::from_scratch(&*self.root).serialize(serializer),
        }
        let mut map = serializer.serialize_map(Some(self.len()))?;
        for (key, value) in self.iter() {
            map.serialize_entry(&Keyed::<K>(key, PhantomData), value)?;
        }
        map.end()
    }
}

impl<'de, V: Clone + Deserialize<'de>, K> Deserialize<'de> for PagedMap<V, K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer
            .deserialize_map(RootVisitor(PhantomData))
            .map(|root| PagedMap { root: Page::new(root), keys: PhantomData })
    }
}

struct RootVisitor<V>(PhantomData<V>);

impl<'de, V: Clone + Deserialize<'de>> de::Visitor<'de> for RootVisitor<V> {
    type Value = Node<V>;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<Node<V>, A::Error> {
        let (mut root, mut last) = (Node::Leaf(Vec::new()), None);
        while let Some((key, value)) = entries.next_entry()? {
            if last.replace(key) >= Some(key) {
                return Err(de::Error::custom("a map's keys are not in order"));
            }
            root.add(key, value, TOP_SHIFT);
        }
        Ok(root)
    }
}
