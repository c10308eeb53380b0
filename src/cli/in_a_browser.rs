//! In the module that the `page` command builds, there is no command line.

use std::process::ExitCode;

/// Gives the game to JavaScript.
pub fn main<G: crate::Game>() -> ExitCode {
    crate::web::export::<G>();
    ExitCode::SUCCESS
}
