//! Sorting, for the crates that a page downloads. The standard library compiles a whole sort for each kind of item and
//! key, which in all would be a twentieth of the module. So there, all share one.

use std::cmp::Ordering;

const IS_SHARED: bool = cfg!(all(target_arch = "wasm32", target_os = "unknown"));

/// The standard library's sorts by other names.
#[doc(hidden)]
pub trait Order<T> {
    /// Equal items keep their order.
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    /// The same by a key.
    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    /// Items that differ must have different keys. Natively it never allocates.
    fn order_by_unique<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    /// For items that are their own keys.
    fn order(&mut self)
    where
        T: Ord;
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering) {
        if IS_SHARED { shared_sort(self, compare) } else { self.sort_by(compare) }
    }

    fn order_by_unique<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        if IS_SHARED { self.order_by_key(key) } else { self.sort_unstable_by_key(key) }
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        if IS_SHARED { shared_sort(self, T::cmp) } else { self.sort_unstable() }
    }
}

fn shared_sort<T>(items: &mut [T], mut compare: impl FnMut(&T, &T) -> Ordering) {
    for (a, b) in swaps(items.len(), &mut |a, b| compare(&items[a], &items[b])) {
        items.swap(a, b);
    }
}

/// The swaps that put so many items in order.
#[inline(never)]
fn swaps(count: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut swaps = Vec::new();
    if (1..count).all(|k| compare(k - 1, k).is_le()) {
        return swaps;
    }
    let mut sources = Vec::from_iter(0..count);
    sources.sort_by(|&a, &b| compare(a, b));
    for first in 0..count {
        let mut place = first;
        loop {
            let source = std::mem::replace(&mut sources[place], place);
            if source == first {
                break;
            }
            swaps.push((place, source));
            place = source;
        }
    }
    swaps
}

#[test]
fn the_shared_sort_is_the_standard_stable_one() {
    let mut random = crate::Random::new(1);
    for count in 0..200 {
        let mut items = Vec::from_iter((0..count).map(|k| (random.below(20), k)));
        let mut expected = items.clone();
        expected.sort_by_key(|item| item.0);
        shared_sort(&mut items, |a, b| a.0.cmp(&b.0));
        assert_eq!(items, expected);
    }
}
