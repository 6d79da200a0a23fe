//! An Application's `syncPolicy`.

use argosmith_model::apps::SyncPolicy;
use argosmith_model::{Field, Value, object};

/// An Application's `syncPolicy`.
pub fn sync_policy(sync: &SyncPolicy, create_namespace: bool) -> Value {
    let flag = |field: &Field<bool>, default| {
        Value::from(field.is(default).then_some(true)).at(field.origin())
    };
    let automated = object! {
        "prune": flag(&sync.prune, true),
        "selfHeal": flag(&sync.self_heal, true),
        "allowEmpty": flag(&sync.allow_empty, false),
    };
    let namespace = object! {
        "labels": sync.namespace_labels.value().non_empty(),
        "annotations": sync.namespace_annotations.value().non_empty(),
    };
    let retry = sync.retry.get().map(|retry| {
        let backoff = object! { "duration": &retry.duration, "factor": &retry.factor, "maxDuration": &retry.max_duration };
        object! { "limit": &retry.limit, "backoff": backoff.non_empty(), "refresh": flag(&retry.refresh, false) }.non_empty()
    });
    object! {
        "automated": sync.automated.is(true).then(|| automated.at(sync.automated.origin())),
        "syncOptions": options(sync, create_namespace).non_empty(),
        "managedNamespaceMetadata": namespace.non_empty().at(sync.namespace_labels.origin().or(sync.namespace_annotations.origin())),
        "retry": retry,
    }
    .non_empty()
}

/// In order of name. An option that says what Argo CD does anyway is left out.
fn options(sync: &SyncPolicy, create_namespace: bool) -> Value {
    let on = |field: &Field<bool>, default, name: &str| {
        field
            .is(default)
            .then(|| Value::from(format!("{name}=true")).at(field.origin()))
    };
    let off = |field: &Field<bool>, name: &str| {
        (!field.is(true)).then(|| Value::from(format!("{name}=false")).at(field.origin()))
    };
    let choice = |value: Value, name: &str| {
        value
            .as_str()
            .map(|text| Value::from(format!("{name}={text}")).at(value.origin))
    };
    let typed = [
        on(&sync.apply_out_of_sync_only, false, "ApplyOutOfSyncOnly"),
        off(
            &sync.client_side_apply_migration,
            "ClientSideApplyMigration",
        ),
        on(&sync.create_namespace, create_namespace, "CreateNamespace"),
        choice(sync.delete_guard.value(), "Delete"),
        on(&sync.fail_on_shared_resource, false, "FailOnSharedResource"),
        choice(sync.prune_guard.value(), "Prune"),
        on(&sync.prune_last, false, "PruneLast"),
        choice(sync.prune_propagation.value(), "PrunePropagationPolicy"),
        on(&sync.replace, false, "Replace"),
        on(
            &sync.respect_ignore_differences,
            false,
            "RespectIgnoreDifferences",
        ),
        on(&sync.server_side_apply, false, "ServerSideApply"),
        on(
            &sync.skip_dry_run_on_missing_resource,
            false,
            "SkipDryRunOnMissingResource",
        ),
        off(&sync.validate, "Validate"),
    ];
    let extra = sync.extra_options.items().iter().map(Value::from);
    Value::list(typed.into_iter().flatten().chain(extra))
}
