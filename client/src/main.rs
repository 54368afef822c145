fn main() -> std::process::ExitCode {
    portside::main(std::env::args_os())
}
