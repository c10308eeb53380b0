//! Comparing and rewriting lists that are in order.

use crate::BodyId;
use std::cmp::Ordering;
use std::ops::Range;

/// Tells of each item that has no equal in its place in the other list. Both are in the order of `key`.
#[inline]
pub(super) fn each_difference<'a, T: PartialEq + 'a, K: Ord>(
    old: impl IntoIterator<Item = &'a T>,
    new: impl IntoIterator<Item = &'a T>,
    key: impl Fn(&T) -> K,
    mut tell: impl FnMut(&T),
) {
    let (mut old, mut new) = (old.into_iter(), new.into_iter());
    let (mut one, mut other) = (old.next(), new.next());
    loop {
        let order = match (one, other) {
            (Some(a), Some(b)) if a == b => {
                (one, other) = (old.next(), new.next());
                continue;
            }
            (Some(a), Some(b)) => key(a).cmp(&key(b)),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (None, None) => return,
        };
        if order.is_le() {
            std::mem::replace(&mut one, old.next()).into_iter().for_each(&mut tell);
        }
        if order.is_ge() {
            std::mem::replace(&mut other, new.next()).into_iter().for_each(&mut tell);
        }
    }
}

/// How to take some pairs' items out of a list, and put others in.
#[derive(Debug, Default)]
pub(super) struct Splice {
    stretches: Vec<Stretch>,
    dropped: Vec<Range<usize>>,
    length: usize,
}

#[derive(Debug)]
struct Stretch {
    is_old: bool,
    from: Range<usize>,
    to: usize,
}

impl Splice {
    pub fn plan(
        &mut self,
        old: &[[BodyId; 2]],
        is_dropped: impl Fn(&[BodyId; 2]) -> bool,
        new: &[[BodyId; 2]],
    ) {
        self.stretches.clear();
        self.dropped.clear();
        self.length = 0;
        let (mut read, mut taken) = (0, 0);
        while read < old.len() {
            let kept = old[read..].iter().position(&is_dropped).map_or(old.len(), |it| read + it);
            while read < kept {
                let sooner = new[taken..].iter().take_while(|&pair| *pair <= old[read]).count();
                taken = self.add(false, taken, sooner);
                let next = new.get(taken);
                let count = old[read..kept].partition_point(|it| next.is_none_or(|next| it < next));
                read = self.add(true, read, count.max(1));
            }
            read += old[kept..].iter().take_while(|pair| is_dropped(pair)).count();
            self.dropped.push(kept..read);
        }
        self.add(false, taken, new.len() - taken);
    }

    fn add(&mut self, is_old: bool, first: usize, count: usize) -> usize {
        if count > 0 {
            self.stretches.push(Stretch { is_old, from: first..first + count, to: self.length });
            self.length += count;
        }
        first + count
    }

    /// The result in order: whether each stretch is from the old list, and its places where it is from.
    pub fn stretches(&self) -> impl Iterator<Item = (bool, Range<usize>)> {
        self.stretches.iter().map(|it| (it.is_old, it.from.clone()))
    }

    pub fn dropped(&self) -> impl Iterator<Item = Range<usize>> {
        self.dropped.iter().cloned()
    }

    /// It moves only what has another place than it had.
    pub fn apply<T: Copy + Default>(&self, list: &mut Vec<T>, new: &[T]) {
        list.reserve_exact(self.length.saturating_sub(list.len()));
        list.resize(list.len().max(self.length), T::default());
        let old = self.stretches.iter().filter(|it| it.is_old);
        let (down, up) = (
            old.clone().filter(|it| it.to < it.from.start),
            old.filter(|it| it.to > it.from.start),
        );
        down.chain(up.rev()).for_each(|it| list.copy_within(it.from.clone(), it.to));
        for it in self.stretches.iter().filter(|it| !it.is_old) {
            list[it.to..][..it.from.len()].copy_from_slice(&new[it.from.clone()]);
        }
        list.truncate(self.length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ninepin_fixed::Random;

    #[test]
    fn a_splice_gives_what_sorting_would() {
        let (mut random, mut splice) = (Random::new(1), Splice::default());
        for _ in 0..2000 {
            let is_dropped = |pair: &[BodyId; 2]| pair[0].0.is_multiple_of(3);
            let [old, mut new] = [(); 2].map(|()| {
                let pairs = (0..random.below(30)).map(|_| [BodyId(random.below(20)); 2]);
                let mut pairs = Vec::from_iter(pairs);
                pairs.sort();
                pairs
            });
            new.retain(is_dropped);
            let mut wanted = Vec::from_iter(old.iter().filter(|it| !is_dropped(it)).chain(&new));
            wanted.sort();

            let mut list = old.clone();
            splice.plan(&old, is_dropped, &new);
            splice.apply(&mut list, &new);
            assert!(list.iter().eq(wanted));
            let dropped = splice.dropped().flat_map(|places| &old[places]);
            assert!(dropped.eq(old.iter().filter(|it| is_dropped(it))));
        }
    }
}
