fn main() -> std::process::ExitCode {
    ninepin::cli::main::<hill::Hill>()
}
