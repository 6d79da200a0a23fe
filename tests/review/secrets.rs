//! A plan shows no secret's value.

use crate::sources::{AUTOMATED, edit, object};
use crate::support::*;
use argosmith_cli::review::plan::json;

#[test]
fn no_secret_reaches_a_plan() {
    let with = |value: &str| {
        object("Secret", "db", &format!("stringData: {{url: {value}}}"))
            + &object(
                "Pod",
                "web",
                &format!(
                    "spec: {{containers: [{{name: web, env: [{{name: API_KEY, value: {value}}}]}}]}}"
                ),
            )
    };
    let plan = edit(AUTOMATED, &with("hunter2"), &with("hunter3"));
    assert_eq!(
        change(&plan, "updated").summary,
        "Pod shop/web containers[web].env API_KEY changes, Secret shop/db changes"
    );
    assert!(!json(&plan, "HEAD", None).contains("hunter"));
}

#[test]
fn a_password_in_an_argument_or_a_url_is_not_shown_either() {
    let with = |value: &str| {
        object(
            "Pod",
            "web",
            &format!(
                "spec: {{args: [--db-password={value}], url: 'postgres://app:{value}@db/shop'}}"
            ),
        )
    };
    let plan = edit(AUTOMATED, &with("hunter2"), &with("hunter3"));
    assert_eq!(
        change(&plan, "updated").summary,
        "Pod shop/web args changes, Pod shop/web url changes"
    );
}
