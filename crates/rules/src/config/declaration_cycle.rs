use argosmith_model::Owner;

use crate::{Report, Stage};

rule! {
    /// `#[declare]` functions call each other in a cycle.
    ///
    /// None of them can finish, so there is no fleet to check. The message names the cycle.
    ///
    /// # Example
    /// ```rust,staged
    /// #[declare]
    /// fn production() -> Environment { environment!(name = "production", parent = europe()) }
    /// #[declare]
    /// fn europe() -> Environment { environment!(name = "europe", parent = production()) }
    /// ```
    ///
    /// # Fix
    /// ```rust,staged
    /// #[declare]
    /// fn production() -> Environment { environment!(name = "production") }
    /// #[declare]
    /// fn europe() -> Environment { environment!(name = "europe", parent = production()) }
    /// ```
    name = "declaration-cycle",
    level = Error,
    stage = check,
}

fn check(stage: &Stage, report: &mut Report<'_>) {
    for cycle in &stage.cycles {
        // The same cycle reads the same from wherever it was entered.
        let Some(first) = (0..cycle.len()).min_by_key(|index| cycle[*index].1.position()) else {
            continue;
        };
        let round = cycle[first..].iter().chain(&cycle[..=first]);
        let names = Vec::from_iter(round.map(|(name, _)| format!("{name}()")));
        let message = format!(
            "these declarations call each other in a cycle, so none can finish: {}",
            names.join(" → ")
        );
        let declare = cycle[first].1;
        let owner = Owner {
            declare,
            ..Owner::default()
        };
        report.add(&owner, declare, message, "remove one of these references");
    }
}
