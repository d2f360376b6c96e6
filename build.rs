//! Cargo sees a change to a file that is built into the binary, but not a new file beside it.

fn main() {
    println!("cargo::rerun-if-changed=migrations");
    println!("cargo::rerun-if-changed=platform");
    println!("cargo::rerun-if-changed=src/health/diagnosis/rules");
}
