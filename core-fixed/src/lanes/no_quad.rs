//! Stands in for the 128-bit back end on a processor that has none.

use super::Kernel;

pub(super) const NAME: &str = "none";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Detected {}

impl Detected {
    pub(super) fn new() -> Option<Detected> {
        None
    }

    pub(super) fn run<K: Kernel>(self, _: K) -> K::Output {
        match self {}
    }
}
