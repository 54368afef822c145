/// Its huge pages spare a busy server a TLB miss for most things that a move touches.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    portside_server::main(std::env::args_os())
}
