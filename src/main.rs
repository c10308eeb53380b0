//! The `ninepin` command: the library's commands, playing the stock game.

fn main() -> std::process::ExitCode {
    ninepin::cli::main::<ninepin::Stock>()
}
