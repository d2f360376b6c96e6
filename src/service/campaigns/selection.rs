//! The resources that a campaign's selector matches.

use serde_json::Value;

use crate::inventory::{Inventory, Resource};
use crate::model::{self, Brief, Caller, Campaign, Code, Fault, Problem, Select};
use crate::planner::check_reason;
use crate::schema::Expression;
use crate::service::resources::{ResourceFilter, Resources};

/// A selector's `where`.
pub(super) struct Condition(Option<Expression>);

impl Condition {
    pub fn of(select: &Select) -> Result<Self, Fault> {
        let source = select.condition.as_deref().filter(|it| !it.trim().is_empty());
        let compiled = source.map(|it| Expression::compile(it, &["object"])).transpose();
        compiled.map(Self).map_err(|why| fault(format!("is not valid CEL: {why}")))
    }

    /// Never of a resource that Git does not have.
    pub fn holds(&self, inventory: &Inventory, resource: &Resource) -> Result<bool, Fault> {
        let (id, Some(manifest)) = (&resource.id, &resource.manifest) else { return Ok(false) };
        let Some(expression) = &self.0 else { return Ok(true) };
        let catalog = inventory.require_loaded(&id.control_plane).unwrap_or_default();
        let Some(product) = catalog.get(&id.product) else { return Ok(false) };
        let mut object = product.stored(manifest.value(), inventory.live(id).as_ref());
        model::FieldPath::from("metadata.namespace")
            .set(&mut object, id.namespace.as_deref().map(Value::from));
        expression.test(&[(&object).into()]).map_err(|why| {
            fault(format!("fails for {id}: {why}"))
                .with_hint("has(object.spec.x) tells whether a field is set")
        })
    }
}

fn fault(message: String) -> Fault {
    Fault::new("select.where", Code::InvalidValue, message)
}

/// The campaign for all that match now and that the caller may read. It is not stored.
pub(super) async fn draft(
    resources: &Resources,
    caller: &Caller,
    mut brief: Brief,
) -> Result<Campaign, Problem> {
    let mut faults = brief.faults();
    faults.extend(brief.reason.as_deref().and_then(|it| check_reason(it).err()));
    let condition = Condition::of(&brief.select).map_err(|it| faults.push(it));
    let (Ok(condition), true) = (condition, faults.is_empty()) else {
        return Err(Problem::invalid(faults));
    };

    let Select { product, namespace, owner, control_plane, .. } = brief.select.clone();
    // Forms send an empty string for a field that was left blank.
    let [namespace, owner, control_plane] =
        [namespace, owner, control_plane].map(|it| it.filter(|it| !it.is_empty()));
    let inventory = &resources.inventory;
    // A list would leave out a control plane that cannot answer.
    for name in inventory.planes.keys().filter(|_| control_plane.is_none()) {
        inventory.require_loaded(name)?;
    }
    let filter = ResourceFilter {
        product: Some(product),
        namespace,
        owner,
        control_plane,
        ..Default::default()
    };
    let found = resources.all(caller, &filter).await;
    let found = found.map_err(|it| it.map_faults(|fault| fault.within(&"select".into())))?;
    let mut chosen = Vec::new();
    tokio::task::block_in_place(|| {
        for resource in &found {
            if chosen.len() <= Brief::MOST_RESOURCES && condition.holds(inventory, resource)? {
                chosen.push((resource.id.clone(), resource.owner.clone()));
            }
        }
        Ok::<_, Fault>(())
    })?;
    let refusal = |code, message| {
        Problem::about(model::ProblemKind::Invalid, Fault::new("select", code, message))
    };
    match chosen.first() {
        None => Err(refusal(
            Code::NoMatch,
            "matches no resource that is in Git and that you may read".to_owned(),
        )),
        _ if chosen.len() > Brief::MOST_RESOURCES => {
            let message = format!(
                "matches more than {} resources; make several campaigns",
                Brief::MOST_RESOURCES
            );
            Err(refusal(Code::TooManyMatches, message))
        }
        Some((first, _)) => {
            brief.select.product = first.product.to_string();
            Ok(Campaign::new(caller, brief, chosen, model::now()))
        }
    }
}
