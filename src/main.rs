fn main() -> std::process::ExitCode {
    claimdesk::run()
}
