/// Most of what is kept is short strings, for which the system's allocator takes 32 bytes each.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    claimdesk::run()
}
