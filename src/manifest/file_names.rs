//! File names that mean something to the tools.

/// The file names that kustomize reads as a folder's kustomization.
pub const KUSTOMIZATION_FILES: [&str; 3] =
    ["kustomization.yaml", "kustomization.yml", "Kustomization"];
