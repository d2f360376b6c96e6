/// Most of what is kept is short strings, for which the system's allocator takes 32 bytes each.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// In milliseconds. With mimalloc's own second, all that a burst has freed adds to the peak.
const PURGE_DELAY: std::ffi::c_long = 10;

#[expect(unsafe_code, reason = "mimalloc has its options only as unguarded globals")]
fn main() -> std::process::ExitCode {
    // SAFETY: no other thread exists yet that could read the option.
    unsafe {
        mimalloc::sys::mi_option_set_default(mimalloc::sys::mi_option_purge_delay, PURGE_DELAY)
    };
    claimdesk::run()
}
