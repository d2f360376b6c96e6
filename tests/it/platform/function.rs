//! Holds Helm's renders against the real function-go-templating.

use std::fs::{self, File};
use std::process::Command;

use serde_json::Value;

use super::play::Record;
use super::render::{Input, Output};
use super::staging::{losses, render_all};
use super::{Platform, fields, stdout, text};

fn call(address: &str, platform: &Platform, input: &Input) -> Result<Output, String> {
    let mut request = input.request();
    let step = &platform.composition(&input.composition)["spec"]["pipeline"][0];
    request["input"] = step["input"].clone();
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, request.to_string()).unwrap();

    let method = "apiextensions.fn.proto.v1.FunctionRunnerService/RunFunction";
    let mut grpcurl = Command::new("grpcurl");
    grpcurl.args(["-plaintext", "-d", "@", address, method]);
    let reply: Value = stdout(grpcurl.stdin(File::open(&file).unwrap())).unwrap().parse().unwrap();
    if let Some(fault) = reply["results"][0]["message"].as_str() {
        return Err(fault.to_owned());
    }

    let composite = &reply["desired"]["composite"];
    let mut output = Output {
        status: composite["resource"]["status"].clone(),
        held: composite["ready"] == "READY_FALSE",
        waiting: reply["conditions"][0]["message"].as_str().map(String::from),
        ..Output::default()
    };
    assert_ne!(composite["ready"], "READY_TRUE");
    output.require(&reply["requirements"]["resources"]);
    for (part, child) in fields(&reply["desired"]["resources"]) {
        output.children.insert(part.clone(), child["resource"].clone());
        if text(&child["ready"]) == "READY_TRUE" {
            output.ready_children.insert(part.clone());
        }
    }
    Ok(output)
}

#[test]
#[ignore = "needs grpcurl, and the function running with --insecure at TEST_FUNCTION_ADDRESS"]
fn the_real_function_renders_what_helm_does() {
    let (Some(platform), Some(record)) = (Platform::built(), Record::get()) else { return };
    let address = std::env::var("TEST_FUNCTION_ADDRESS").expect("TEST_FUNCTION_ADDRESS");

    let mut inputs: Vec<_> = record.steps().map(|(_, step)| step.input.clone()).collect();
    let settled = record.runs.values().map(|run| &run.settled(0).input);
    inputs.extend(settled.flat_map(losses).map(|(_, input)| input));
    for (input, mut by_helm) in inputs.iter().zip(render_all(&inputs)) {
        let mut by_function = call(&address, platform, input).unwrap();
        if !input.observed.contains_key("credentials") {
            // A new password is random.
            for output in [&mut by_helm, &mut by_function] {
                if let Some(secret) = output.children.get_mut("credentials") {
                    assert!(secret["data"]["password"].take().is_string());
                }
            }
        }
        let name = &input.composite["metadata"]["name"];
        for (part, child) in &by_helm.children {
            assert_eq!(by_function.child(part), child, "{part} of {name}");
        }
        assert_eq!(by_function, by_helm, "{name}");
    }
    for (input, words) in &record.refusals {
        let fault = call(&address, platform, input).unwrap_err();
        assert!(fault.contains(words), "{fault}");
    }
    println!("{} renders and {} refusals agree", inputs.len(), record.refusals.len());
}
