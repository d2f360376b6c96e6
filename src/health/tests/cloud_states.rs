//! What `atProvider` says of a resource whose conditions are all true.

use super::*;

fn reporting(reported: Value) -> Value {
    instance(2, json!({}), reported)
}

#[test]
fn a_state_counts_at_any_depth_and_under_any_key_for_one() {
    for (reported, expected) in [
        (json!({"status": "available"}), "ready"),
        (json!({"status": "backing-up"}), "ready"),
        (json!({"state": "STATE_UNSPECIFIED"}), "ready"),
        (json!({"status": "NO_ERROR"}), "ready"),
        (json!({"status": "CREATE_FAILED"}), "failing"),
        (json!({"status": "storage-full"}), "failing"),
        (json!({"status": "incompatible-parameters"}), "failing"),
        (json!({"state": "SUSPENDED"}), "failing"),
        (json!({"provisioningState": "Failed"}), "failing"),
        (json!({"masterUserSecret": [{"secretStatus": "impaired"}]}), "failing"),
        (json!({"status": [{"phase": "Error"}]}), "failing"),
        (json!({"status": "modifying", "pools": [{"status": "ERROR"}]}), "failing"),
        (json!({"status": "CREATING"}), "progressing"),
        (json!({"managed": {"state": "PROVISIONING"}}), "progressing"),
        (json!({"acceptStatus": "pending-acceptance"}), "progressing"),
        (json!({"instanceState": "stopped"}), "paused"),
    ] {
        let told = verdict(&[&reporting(reported.clone())]);
        assert!(told.starts_with(expected), "{reported}: {told}");
    }
}

#[test]
fn a_setting_a_tag_or_the_past_is_no_state() {
    for reported in [
        json!({"accelerationStatus": "Suspended"}),
        json!({"versioningConfiguration": {"status": "Suspended"}}),
        json!({"insufficientDataHealthStatus": "Unhealthy"}),
        json!({"tagsAll": {"status": "failed"}, "effectiveLabels": {"state": "pending"}}),
        json!({"desiredState": "STOPPED", "lastRunStatus": "FAILED"}),
        json!({"latestExecution": {"status": "FAILED"}}),
        json!({"parameterApplyStatus": "pending-reboot"}),
        json!({"description": "failed"}),
    ] {
        assert_eq!(verdict(&[&reporting(reported.clone())]), "ready", "{reported}");
    }
    let filters = json!({"filters": [{"name": "a"}, {"state": "FAILED"}]});
    let reordered = json!({"filters": [{"state": "FAILED"}, {"name": "a"}]});
    assert_eq!(verdict(&[&instance(2, filters, reordered)]), "ready");
}

#[test]
fn the_state_is_named_and_its_reason_or_the_last_warning_gives_the_cause() {
    let group = reporting(json!({"status": "CREATE_FAILED"}));
    let status = Cluster::patient(&[&group, &event(&group, QUOTA, -1)]).tree(&group, &[], 0).status;
    assert_eq!(told(&status), "failing quota Platform Instance/db");
    let summary = status.diagnosis.unwrap().summary;
    assert!(summary.starts_with("Instance/db is CREATE_FAILED in the cloud"), "{summary}");

    let release = reporting(json!({"state": "failed", "releaseDescription": "the tide is out"}));
    let status = Cluster::patient(&[&release]).tree(&release, &[], 0).status;
    assert_eq!(told(&status), "failing unknown Platform Instance/db");
    assert!(status.diagnosis.unwrap().summary.ends_with(": the tide is out"));
}

#[test]
fn a_broken_state_gives_way_to_the_update_that_may_mend_it() {
    let disk = |generation, wanted, reported, status| {
        instance(generation, json!({"disk": wanted}), json!({"disk": reported, "status": status}))
    };
    let db = disk(1, 20, 20, "storage-full");
    let mut cluster = Cluster::patient(&[&db, &disk(2, 40, 20, "storage-full")]);
    assert_eq!(cluster.verdict(&db, 20), "progressing transient Nobody Instance/db");
    cluster.write(&disk(2, 40, 40, "storage-full"), 21);
    assert_eq!(cluster.verdict(&db, 21), "failing unknown Platform Instance/db");
}

#[test]
fn a_state_of_progress_times_out_under_its_name() {
    let db = reporting(json!({"status": "CREATING"}));
    let status = Cluster::of(&[&db]).tree(&db, &[], 120).status;
    assert_eq!(told(&status), "failing unknown Platform Instance/db");
    assert!(status.diagnosis.unwrap().summary.contains("is CREATING in the cloud"));
}
