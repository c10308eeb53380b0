//! Progress on standard error: a bar on a terminal, and a line now and then in a log.

use super::report::note;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::io::IsTerminal;
use std::time::{Duration, Instant};

/// Work that is over sooner than this shows nothing.
const FIRST: Duration = Duration::from_millis(900);
const REDRAW: Duration = Duration::from_millis(100);

pub(super) struct Progress {
    doing: &'static str,
    last_tick: Option<u64>,
    began: Instant,
    next: Duration,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(doing: &'static str, last_tick: Option<u64>) -> Progress {
        Progress { doing, last_tick, began: Instant::now(), next: FIRST, bar: None }
    }

    /// `status` is called only when it is shown.
    pub fn at(&mut self, tick: u64, status: impl FnOnce() -> String) {
        let elapsed = self.began.elapsed();
        if elapsed < self.next {
            return;
        }
        let of = self.last_tick.map(|last| format!(" of {last}")).unwrap_or_default();
        let text = format!("{}: tick {tick}{of}{}", self.doing, status());
        if std::io::stderr().is_terminal() {
            let bar = self.bar.get_or_insert_with(|| new_bar(self.last_tick));
            bar.set_position(tick);
            bar.set_message(text);
            self.next = elapsed + REDRAW;
        } else {
            note(text);
            self.next =
                elapsed + (elapsed / 4).clamp(Duration::from_secs(2), Duration::from_secs(600));
        }
    }

    /// Prints a line above the bar.
    #[cfg(feature = "net")]
    pub fn note(&self, text: impl std::fmt::Display) {
        match &self.bar {
            Some(bar) => bar.suspend(|| note(text)),
            None => note(text),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

fn new_bar(length: Option<u64>) -> ProgressBar {
    let template = if length.is_some() { "{bar:24} {wide_msg}" } else { "{spinner} {wide_msg}" };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::with_draw_target(length, ProgressDrawTarget::stderr()).with_style(style)
}
