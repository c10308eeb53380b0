//! The tests of world files and the built-in rules. They are one program, so that the generic code which they share is compiled once.

mod acts;
mod beings;
mod bowling;
mod budget;
mod cars;
mod common;
mod creatures;
mod effects;
mod files;
mod layout;
mod looks;
mod machinery;
mod motion;
mod orbits;
mod queries;
mod spelling;
mod steady;
mod syntax;
