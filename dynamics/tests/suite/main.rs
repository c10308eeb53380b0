//! The tests of bodies, joints and the step. They are one program, so that the generic code which they share is compiled once.

mod bodies;
mod bounces;
mod character;
mod closed_forms;
mod common;
mod contacts;
mod couplings;
mod determinism;
mod fast;
mod grooves;
mod joints;
mod landings;
mod linkages;
mod mechanisms;
mod motors;
mod nets;
mod queries;
mod reuse;
mod sleep;
mod soft;
mod stacks;
mod steady;
mod surfaces;
mod swinging;
mod turning;
mod water;
