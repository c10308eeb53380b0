//! An order for a module's functions in which it compresses well.
//!
//! Gzip finds a repeat only within 32 kB, and generic code makes many functions that are nearly alike. So each
//! function is followed by the one that has most in common with what is still in reach.

use std::collections::{HashMap, VecDeque};

/// Functions are compared by their runs of this many bytes.
const RUN: usize = 8;
/// How far back a repeat counts, in bytes. It leaves room in gzip's window for the function itself.
const REACH: usize = 24_000;
/// A run in more functions than this is in reach wherever one stands.
const COMMON: usize = 400;

/// Added to each function's count of runs, so that a tiny one does not win by chance.
const SMALL: usize = 64;

/// A call to one of this many first functions is a byte shorter.
const SHORT_CALLS: usize = 128;

const IMPORTS: u8 = 2;
const CODE: u8 = 10;

/// The same module with its functions named by their best order, and its other custom sections as they were.
/// `None` if it is not a module.
pub(super) fn name_in_order(module: &[u8]) -> Option<Vec<u8>> {
    let (head, mut rest) = module.split_at_checked(8)?;
    let (mut out, mut imported, mut bodies) = (head.to_vec(), 0, Vec::new());
    while let Some(&id) = rest.split_off_first() {
        let section = take_sized(&mut rest)?;
        let mut inside = section;
        match id {
            0 if take_sized(&mut inside)? == b"name" => continue,
            IMPORTS => imported = take_number(&mut inside)?,
            CODE => {
                let count = take_number(&mut inside)?;
                bodies = (0..count).map(|_| take_sized(&mut inside)).collect::<Option<_>>()?;
            }
            _ => {}
        }
        out.push(id);
        put_sized(&mut out, section);
    }
    let (mut names, mut section) = (Vec::new(), Vec::new());
    put_number(&mut names, bodies.len());
    for (function, rank) in
        ranks(&bodies, SHORT_CALLS.saturating_sub(imported)).into_iter().enumerate()
    {
        put_number(&mut names, imported + function);
        put_sized(&mut names, format!("{rank:06}").as_bytes());
    }
    put_sized(&mut section, b"name");
    // The part of that section which names functions.
    section.push(1);
    put_sized(&mut section, &names);
    out.push(0);
    put_sized(&mut out, &section);
    Some(out)
}

/// For each function, its place. The first `pinned` keep theirs.
fn ranks(bodies: &[&[u8]], pinned: usize) -> Vec<usize> {
    let (mut numbers, mut holders) = (HashMap::new(), Vec::<Vec<usize>>::new());
    let mut runs = vec![Vec::new(); bodies.len()];
    for (function, body) in bodies.iter().enumerate() {
        for bytes in body.windows(RUN) {
            let run = *numbers.entry(bytes).or_insert(holders.len());
            holders.resize(holders.len().max(run + 1), Vec::new());
            if holders[run].last() != Some(&function) {
                holders[run].push(function);
                runs[function].push(run);
            }
        }
    }
    holders.iter_mut().filter(|it| it.len() > COMMON).for_each(Vec::clear);

    // How many functions in reach hold each run, and the worth of each function's runs that are in reach.
    let (mut held, mut shared) = (vec![0_i32; holders.len()], vec![0_i64; bodies.len()]);
    let mut count = |function: usize, change: i32, shared: &mut [i64]| {
        for &run in &runs[function] {
            held[run] += change;
            if held[run] == i32::from(change > 0) {
                // A rare run is worth more: it has fewer other chances.
                let worth = i64::from(change) * (1 << 20)
                    / i64::from((2 * holders[run].len() + 1).ilog2().max(1));
                holders[run].iter().for_each(|&holder| shared[holder] += worth);
            }
        }
    };
    let (mut ranks, mut waiting) = (vec![0; bodies.len()], Vec::from_iter(0..bodies.len()));
    let (mut in_reach, mut bytes) = (VecDeque::new(), 0);
    let share = |shared: &[i64], it: usize| shared[it] / (runs[it].len() + SMALL) as i64;
    while let Some(best) = (0..waiting.len()).max_by_key(|&k| share(&shared, waiting[k])) {
        let function = waiting.remove(if waiting[0] < pinned { 0 } else { best });
        ranks[function] = bodies.len() - waiting.len();
        count(function, 1, &mut shared);
        in_reach.push_back(function);
        bytes += bodies[function].len();
        while bytes - bodies[in_reach[0]].len() > REACH {
            bytes -= bodies[in_reach[0]].len();
            count(in_reach[0], -1, &mut shared);
            in_reach.pop_front();
        }
    }
    ranks
}

/// Numbers are in LEB128.
fn take_number(bytes: &mut &[u8]) -> Option<usize> {
    let length = bytes.iter().take(5).position(|byte| *byte < 128)? + 1;
    Some(bytes.split_off(..length)?.iter().rfold(0, |high, low| high << 7 | usize::from(low & 127)))
}

fn put_number(out: &mut Vec<u8>, mut number: usize) {
    while number >= 128 {
        out.push(number as u8 | 128);
        number >>= 7;
    }
    out.push(number as u8);
}

fn take_sized<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take_number(bytes)?;
    bytes.split_off(..length)
}

fn put_sized(out: &mut Vec<u8>, bytes: &[u8]) {
    put_number(out, bytes.len());
    out.extend_from_slice(bytes);
}

#[test]
fn like_functions_become_neighbours_and_the_first_stay_first() {
    let mut random = crate::Random::new(1);
    let kinds = [(); 4].map(|()| Vec::from_iter((0..30_000).map(|_| random.below(256) as u8)));
    let bodies = [3, 0, 1, 2, 0, 1, 2, 3].map(|kind| &kinds[kind][..]);
    let ranks = ranks(&bodies, 2);
    assert!(ranks[0] == 1 && ranks[1] == 2);
    assert_eq!([(1, 4), (2, 5), (3, 6)].map(|(a, b)| ranks[a].abs_diff(ranks[b])), [1; 3]);
}
