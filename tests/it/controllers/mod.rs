//! Argo CD, Flux and Crossplane: what they really write.
