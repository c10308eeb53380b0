//! A program with no Ninepin command plays the child of a check with one call.

mod common;

use common::{Counter, idle};
use ninepin_checker::{Check, Error, serve_if_asked};
use std::process::Command;

fn main() {
    serve_if_asked::<Counter>();

    let itself = || Command::new(std::env::current_exe().unwrap());
    let check = |command, fault| Check::<Counter>::new().against(command).run(fault, idle(20));
    assert!(check(itself(), "").unwrap().is_ok());

    let report = check(itself(), "process").unwrap();
    let desync = report.desync().unwrap();
    assert_eq!((desync.tick, desync.stage.as_deref()), (10, Some("step")));
    assert_eq!(desync.differences[0].a, std::process::id().to_string());
    assert_eq!(desync.growth.len(), 11);

    let mut newer = itself();
    newer.env("COUNTER_IS_NEWER", "1");
    assert!(matches!(check(newer, "process"), Err(Error::OtherRevision(..))));
}
