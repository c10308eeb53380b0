//! Derby's own command, with all of `ninepin`'s subcommands.

fn main() -> std::process::ExitCode {
    ninepin::cli::main::<derby::Derby>()
}
