//! What a pod asks of a node, as Kubernetes' scheduler reads it.

use std::collections::BTreeMap;

use argosmith_model::{Data, Quantity, Str, Value};

/// An amount of each resource.
pub type Amounts = BTreeMap<Str, f64>;

/// What a quantity stands for, written as a string or as a number.
pub fn amount(quantity: &Value) -> Option<f64> {
    match &quantity.data {
        Data::Int(number) => Some(*number as f64),
        Data::Float(number) => Some(*number),
        _ => Quantity::parse(quantity.as_str()?),
    }
}

/// An amount as a person would write it in a manifest, rounded up.
pub fn quantity(resource: &str, amount: f64) -> String {
    let whole = |amount: f64| (amount - 1e-6).ceil().max(0.0) as u64;
    if resource == "cpu" {
        return match whole(amount * 1000.0) {
            millis if millis.is_multiple_of(1000) => (millis / 1000).to_string(),
            millis => format!("{millis}m"),
        };
    }
    let amount = whole(amount);
    let units = [("Ti", 40), ("Gi", 30), ("Mi", 20), ("Ki", 10)].into_iter();
    let mut exact = units.filter(|(_, bits)| amount > 0 && amount.trailing_zeros() >= *bits);
    match exact.next() {
        Some((unit, bits)) => format!("{}{unit}", amount >> bits),
        None => amount.to_string(),
    }
}

/// A container's requests. A limit stands in for a request that is not given.
pub fn requests(container: &Value) -> impl Iterator<Item = &(Str, Value)> {
    let resources = &container["resources"];
    let (requests, limits) = (&resources["requests"], resources["limits"].entries());
    let only_limited = (limits.iter()).filter(|(resource, _)| requests.get(resource).is_none());
    requests.entries().iter().chain(only_limited)
}

fn add(total: &mut Amounts, container: &Value) {
    for (resource, request) in requests(container) {
        *total.entry(resource.clone()).or_default() += amount(request).unwrap_or(0.0);
    }
}

/// The most that a pod needs at any time. Init containers run alone, beside the sidecars before them.
pub fn peak(spec: &Value) -> Amounts {
    let (mut running, mut moments) = (Amounts::new(), Vec::new());
    for container in spec["initContainers"].items() {
        if container["restartPolicy"] == "Always" {
            add(&mut running, container);
        } else {
            let mut moment = running.clone();
            add(&mut moment, container);
            moments.push(moment);
        }
    }
    for container in spec["containers"].items() {
        add(&mut running, container);
    }
    for (resource, amount) in moments.into_iter().flatten() {
        let most = running.entry(resource).or_default();
        *most = most.max(amount);
    }
    running
}

/// What is known of one label of a node.
#[derive(Clone, Copy)]
pub enum Label<'a> {
    /// It has this value.
    Is(&'a str),
    /// An autoscaler can give it any of these values.
    OneOf(&'a [Value]),
    /// The node does not have it.
    Absent,
    /// Nothing, so whatever is asked of it is taken to hold.
    Unknown,
}

impl<'a> From<Option<&'a str>> for Label<'a> {
    fn from(value: Option<&'a str>) -> Self {
        value.map_or(Label::Absent, Label::Is)
    }
}

impl Label<'_> {
    fn meets(self, operator: &str, values: &[Value]) -> bool {
        let holds = |own: Option<&str>| {
            let is_listed = own.is_some_and(|own| values.iter().any(|it| *it == own));
            match operator {
                "In" => is_listed,
                "NotIn" => !is_listed,
                "Exists" => own.is_some(),
                "DoesNotExist" => own.is_none(),
                _ => true,
            }
        };
        match self {
            Label::Is(own) => holds(Some(own)),
            Label::OneOf(choices) => choices.iter().any(|it| holds(it.as_str())),
            Label::Absent => holds(None),
            Label::Unknown => true,
        }
    }
}

/// The terms of a pod's required node affinity, of which a node must meet one.
pub fn required_terms(spec: &Value) -> &[Value] {
    let nodes = &spec["affinity"]["nodeAffinity"];
    nodes["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"].items()
}

/// The first label for which a node does not suit a pod: its key, and what asks for it. That is a
/// value of `nodeSelector`, or an expression of the affinity.
pub fn unmet_label<'a, 'n>(
    spec: &'a Value,
    label: impl Fn(&str) -> Label<'n>,
) -> Option<(&'a str, &'a Value)> {
    for (key, wanted) in spec["nodeSelector"].entries() {
        if !label(key).meets("In", std::slice::from_ref(wanted)) {
            return Some((key, wanted));
        }
    }
    let fails =
        |it: &&Value| !label(it["key"].text()).meets(it["operator"].text(), it["values"].items());
    let terms = required_terms(spec).iter();
    let failed = terms.map(|term| term["matchExpressions"].items().iter().find(fails));
    let first = *failed.collect::<Option<Vec<_>>>()?.first()?;
    Some((first["key"].text(), first))
}

/// Whether a pod, as the API server has stored it, can run on a node with this taint.
pub fn tolerates(spec: &Value, key: &str, value: &str, effect: &str) -> bool {
    effect == "PreferNoSchedule"
        || spec["tolerations"].items().iter().any(|toleration| {
            let admits = |field: &str, wanted: &str| {
                toleration[field].text().is_empty() || toleration[field] == wanted
            };
            admits("key", key)
                && admits("effect", effect)
                && (toleration["operator"] == "Exists" || toleration["value"].text() == value)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quantity_is_written_in_its_largest_exact_unit() {
        assert_eq!(quantity("cpu", 0.1 + 0.2), "300m");
        assert_eq!(quantity("cpu", 0.1 * 30.0), "3");
        assert_eq!(quantity("memory", 4.5 * f64::from(1 << 30)), "4608Mi");
        assert_eq!(quantity("memory", 0.0), "0");
        assert_eq!(quantity("pods", 12.0), "12");
    }
}
