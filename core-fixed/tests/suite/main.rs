//! The tests of numbers, lanes and state. They are one program, so that the generic code which they share is compiled once.

mod arithmetic;
mod floats;
mod lanes;
mod maths;
mod state;
