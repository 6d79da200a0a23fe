//! A set's generators, at any depth.

use argosmith_model::Value;

/// The settings of each generator of one type in `holder`, which is a set's `spec`.
pub(super) fn of_type<'a>(holder: &'a Value, name: &str) -> Vec<&'a Value> {
    let mut found = Vec::new();
    for generator in holder["generators"].items() {
        found.extend(generator.get(name));
        found.extend(
            ["matrix", "merge"]
                .iter()
                .flat_map(|it| of_type(&generator[*it], name)),
        );
    }
    found
}
