fn main() -> std::process::ExitCode {
    portside_server::main(std::env::args_os())
}
