//! The sizes of seeded tests, which `.ci/long` raises.

/// The number that an environment variable holds, or else `usual`.
pub fn sweep(variable: &str, usual: u64) -> u64 {
    std::env::var(variable).map_or(usual, |number| number.parse().unwrap())
}
