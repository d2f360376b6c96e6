use super::*;
use crate::model::{Brief, Campaign, MemberState};

pub async fn a_wave_is_stored_with_its_request_or_not_at_all(store: Store) {
    let job = store.claim_singleton(JobKind::Campaign, "", LONG).await.unwrap().unwrap();
    let brief = Brief { waves: vec![1], reason: Some("'\0".into()), ..Brief::default() };
    let resources = [(change("payments", "cart").resource, None)];
    let [mut campaign, mut twin] =
        [(); 2].map(|()| Campaign::new(&caller(), brief.clone(), resources.clone(), model::now()));
    let key =
        IdempotencyKey { caller: caller().key(), name: "one".into(), fingerprint: "a".into() };
    store.insert_campaign(&mut campaign, Some(&key)).await.unwrap();
    assert!(matches!(store.insert_campaign(&mut twin, Some(&key)).await, Err(Error::KeyTaken)));
    assert_eq!(store.active_campaigns().await.unwrap(), [campaign.clone()]);

    let [own, rival] = [(); 2].map(|()| request([change("payments", "cart")], Revision::default()));
    let (mut outdated, before) = (campaign.clone(), campaign.version);
    store.save_wave(&mut campaign, &job, &own, &()).await.unwrap();
    let other = request([change("payments", "other")], Revision::default());
    assert!(matches!(
        store.save_wave(&mut outdated, &job, &other, &()).await,
        Err(Error::VersionConflict)
    ));
    assert!(matches!(
        store.save_wave(&mut campaign.clone(), &job, &rival, &()).await,
        Err(Error::NameTaken)
    ));
    assert!(store.request(other.id).await.unwrap().is_none());
    assert_eq!(store.campaign(&campaign.id).await.unwrap().unwrap().version, before + 1);

    campaign.members[0].state = MemberState::Ready;
    campaign.settle();
    store.save_campaign(&mut campaign, None).await.unwrap();
    assert!(store.active_campaigns().await.unwrap().is_empty());
    assert_eq!(store.campaigns(|_| true, None, 5).await.unwrap(), (vec![campaign], 1));
    assert_eq!(store.campaigns(|_| false, None, 5).await.unwrap(), (Vec::new(), 0));
}
