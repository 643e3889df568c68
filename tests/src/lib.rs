//! Tests that span crates are in `tests/`. This library only has the README's Rust compiled and run.

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
