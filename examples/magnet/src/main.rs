//! The scrapyard's own command, with all of `ninepin`'s subcommands.

fn main() -> std::process::ExitCode {
    ninepin::cli::main::<magnet::Scrapyard>()
}
