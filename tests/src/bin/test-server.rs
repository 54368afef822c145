/// The daemon's, so that the tests of memory hold for it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    portside_server::main(std::env::args_os())
}
