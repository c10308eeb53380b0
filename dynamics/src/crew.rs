//! The threads that a step may use.

use rayon::{ThreadPool, ThreadPoolBuilder};
use smallvec::SmallVec;
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

/// Fewer bodies than this are moved sooner than a thread wakes.
pub(crate) const BODIES_FOR_THREADS: usize = 2_000;
/// The same for the bodies whose pairs must be found again.
pub(crate) const SEARCHES_FOR_THREADS: usize = 256;

/// Items are shared out this many at a time, from the stack.
const ITEMS_A_ROUND: usize = 128;

/// It is known when compiling, so that no code for them is compiled where there are none.
const HAS_THREADS: bool = !cfg!(all(target_family = "wasm", not(target_feature = "atomics")));

thread_local! {
    /// A thread that is in the middle of shared work must not stop to watch for more.
    static IS_WORKING: Cell<bool> = const { Cell::new(false) };
}

/// Work is only ever shared as separate items that write to nothing in common, so how many threads
/// there are changes no result.
#[derive(Clone, Debug, Default)]
pub(crate) struct Crew(Option<Arc<Threads>>);

/// Clones of a world share these.
#[derive(Debug)]
struct Threads {
    pool: ThreadPool,
    /// A thread that waits takes any job, so with two leaders each could be buried under a job that waits for the other.
    leader: Mutex<()>,
}

impl Crew {
    /// Where threads cannot be started, as in WebAssembly, it is the caller's alone.
    pub fn new(threads: usize) -> Crew {
        let builder =
            ThreadPoolBuilder::new().num_threads(threads).thread_name(|k| format!("ninepin-{k}"));
        let pool = (HAS_THREADS && threads > 1).then(|| builder.build().ok()).flatten();
        Crew(pool.map(|pool| Arc::new(Threads { pool, leader: Mutex::new(()) })))
    }

    #[inline(always)]
    fn pool(&self) -> Option<&ThreadPool> {
        self.0.as_deref().filter(|_| HAS_THREADS).map(|threads| &threads.pool)
    }

    pub fn size(&self) -> usize {
        self.pool().map_or(1, |pool| pool.current_num_threads())
    }

    /// Itself for at least `worth_it` of something, and otherwise the caller alone, since waking a
    /// thread takes as long as much work.
    pub fn for_work(&self, amount: usize, worth_it: usize) -> &Crew {
        if amount >= worth_it { self } else { &Crew(None) }
    }

    /// Runs on one of its threads while the others watch for work. A solve shares out work every
    /// hundred microseconds, and a thread that had gone to sleep would take as long to wake.
    /// Within another lead it only runs the work, and while a clone has the threads, the caller does all of that.
    pub fn lead(&self, work: impl FnOnce() + Send) {
        let turn = self.0.as_ref().and_then(|threads| threads.leader.try_lock().ok());
        let Some(pool) = self.pool().filter(|_| turn.is_some()) else { return work() };
        let mut work = Some(work);
        lead(pool, &mut || work.take().into_iter().for_each(|work| work()));
    }

    /// Call it while leading.
    pub fn both(&self, one: impl FnOnce() + Send, other: impl FnOnce() + Send) {
        let (one, other) = (Mutex::new(Some(one)), Mutex::new(Some(other)));
        self.each([true, false].into_iter(), |is_first| match is_first {
            true => take(&one).into_iter().for_each(|work| work()),
            false => take(&other).into_iter().for_each(|work| work()),
        });
    }

    /// Call it while leading. Each thread starts on its own share of the items, so that those stay in its
    /// cache from one call to the next.
    pub fn each<T: Send>(&self, items: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
        if self.pool().and_then(ThreadPool::current_thread_index).is_none() {
            return items.for_each(work);
        }
        let mut items = items.map(|item| Mutex::new(Some(item))).peekable();
        while items.peek().is_some() {
            let round =
                SmallVec::<[_; ITEMS_A_ROUND]>::from_iter(items.by_ref().take(ITEMS_A_ROUND));
            self.share(round.len(), &|k, finished| {
                if let Some(item) = take(&round[k]) {
                    let _done = Done(finished);
                    work(item);
                }
            });
        }
    }

    /// Has each thread try each of `count` items by its place, until all are counted as finished. It is not generic, so
    /// that rayon's code is compiled once.
    fn share(&self, count: usize, try_item: &(dyn Fn(usize, &AtomicUsize) + Sync)) {
        let (threads, finished) = (self.size(), AtomicUsize::new(0));
        repeat(threads.min(count), &|| {
            let own = (rayon::current_thread_index().unwrap_or(0) * count / threads).min(count);
            (own..count).chain((0..own).rev()).for_each(|k| try_item(k, &finished));
            while finished.load(Ordering::Acquire) < count {
                std::thread::yield_now();
            }
        });
    }

    /// How long the runs are in which to share out `count` like things.
    pub fn run_length(&self, count: usize) -> usize {
        count.div_ceil(if self.pool().is_some() { 4 * self.size() } else { 1 }).max(1)
    }
}

fn lead(pool: &ThreadPool, work: &mut (dyn FnMut() + Send)) {
    let led = AtomicUsize::new(0);
    let lead = || {
        let _done = Done(&led);
        work();
    };
    pool.join(lead, || watch(pool.current_num_threads() - 1, &led));
}

/// Has so many threads look for work until the leader is done. A thread that is in the middle of work neither watches
/// nor waits for others who do, since the leader is waiting for it.
fn watch(threads: usize, led: &AtomicUsize) {
    if IS_WORKING.get() {
        return;
    }
    if threads > 1 {
        rayon::join(|| watch(threads / 2, led), || watch(threads - threads / 2, led));
    }
    while led.load(Ordering::Acquire) == 0 {
        if rayon::yield_now() == Some(rayon::Yield::Idle) {
            std::thread::yield_now();
        }
    }
}

/// Counts one when it is dropped, so that nobody waits for work that has panicked.
struct Done<'a>(&'a AtomicUsize);

impl Drop for Done<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(1, Ordering::Release);
    }
}

fn take<T>(item: &Mutex<Option<T>>) -> Option<T> {
    item.lock().ok()?.take()
}

/// Calls `work` so many times, on as many threads as are free.
fn repeat(times: usize, work: &(dyn Fn() + Sync)) {
    let was_working = IS_WORKING.replace(true);
    match times {
        0 | 1 => work(),
        _ => _ = rayon::join(|| repeat(times / 2, work), || repeat(times - times / 2, work)),
    }
    IS_WORKING.set(was_working);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_short_leads_all_end_with_one_leader_or_with_several() {
        for leaders in [1, 3] {
            let (crew, (done, results)) = (Crew::new(7), std::sync::mpsc::channel());
            for (crew, done) in vec![(crew, done); leaders] {
                std::thread::spawn(move || {
                    let items = AtomicUsize::new(0);
                    let count = |_| {
                        std::thread::yield_now();
                        items.fetch_add(1, Ordering::Relaxed);
                    };
                    (0..5_000).for_each(|_| crew.lead(|| crew.each(0..8, count)));
                    done.send(items.into_inner())
                });
            }
            // A deadlock would otherwise hang the tests.
            let patience = std::time::Duration::from_secs(600);
            (0..leaders).for_each(|_| assert_eq!(results.recv_timeout(patience), Ok(40_000)));
        }
    }
}
