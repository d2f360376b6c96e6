//! Taking figures, and printing them.

use std::time::{Duration, Instant};

use futures::future::join_all;
use reqwest::RequestBuilder;

pub const TURNS: usize = 5;
const TURN: Duration = Duration::from_secs(2);
const CALLERS: usize = 8;

/// How many calls a second eight callers get through in one turn.
pub async fn rate(call: impl AsyncFn()) -> f64 {
    let began = Instant::now();
    let caller = async |_| {
        let mut calls = 0.0;
        while began.elapsed() < TURN {
            call().await;
            calls += 1.0;
        }
        calls
    };
    join_all((0..CALLERS).map(caller)).await.iter().sum::<f64>() / began.elapsed().as_secs_f64()
}

/// Reads the whole reply, which has to be a success.
pub async fn fetch(call: RequestBuilder) {
    call.send().await.unwrap().error_for_status().unwrap().bytes().await.unwrap();
}

pub async fn milliseconds(work: impl Future) -> f64 {
    let began = Instant::now();
    work.await;
    began.elapsed().as_secs_f64() * 1000.0
}

pub fn percentile(mut figures: Vec<f64>, percent: usize) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[(figures.len() - 1) * percent / 100]
}

pub fn median(figures: Vec<f64>) -> f64 {
    percentile(figures, 50)
}

/// A figure of `/proc/PID/status`, such as `VmRSS`.
pub fn megabytes(process: u32, key: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find(|it| it.starts_with(key)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
}

/// The processor time that a process has had, in microseconds. Linux counts it in hundredths.
pub fn processor_time(process: u32) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
    let user_and_system = stat.rsplit(") ").next().unwrap().split(' ').skip(11).take(2);
    user_and_system.map(|it| it.parse::<f64>().unwrap() * 1e4).sum()
}

pub fn row(measure: &str, size: impl std::fmt::Display, unit: &str, ours: f64, reference: f64) {
    let digits = if ours.min(reference) < 100.0 { 1 } else { 0 };
    let ratio = ours / reference;
    println!(
        "| {measure} | {size} | {ours:.digits$} {unit} | {reference:.digits$} {unit} | {ratio:.2} |"
    );
}
