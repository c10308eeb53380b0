//! The tests of shapes. They are one program, so that the generic code which they share is compiled once.

mod oracle;
mod shapes;
mod twins;
mod wheels;
