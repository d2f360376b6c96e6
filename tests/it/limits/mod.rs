//! No caller stops the others. Each test runs the real program with 1,024 open files, has a
//! bystander plan all the while, and holds its peak memory against 512 MB.

#![cfg(target_os = "linux")]

mod connections;
mod rates;
mod repository;
mod site;
mod stored;
mod work;
