//! The tests of world files and the built-in rules. They are one program, so that the generic code which they share is compiled once.

mod acts;
mod beings;
mod bowling;
mod budget;
mod builders;
mod cars;
mod common;
mod creatures;
mod effects;
mod files;
mod layout;
mod looks;
mod machinery;
mod meetings;
mod motion;
mod orbits;
mod queries;
mod restarts;
mod spelling;
mod steady;
mod swaying;
mod syntax;
mod three_ways;
