//! A pool's proxy, for the containers that ARC's controller does not give it to.

use argosmith_model::Value;
use argosmith_model::arc::Proxy;

use super::container::{secret_variable, variable};

/// Its variables. `direct` is one more host to reach without it.
pub(super) fn variables(proxy: &Proxy, direct: Option<&str>) -> Vec<Value> {
    let mut variables = Vec::new();
    let mut scheme_end = "://";
    if proxy.credentials.is_set() {
        for (name, key) in [
            ("PROXY_USERNAME", "username"),
            ("PROXY_PASSWORD", "password"),
        ] {
            variables.push(secret_variable(name, &proxy.credentials, key));
        }
        scheme_end = "://$(PROXY_USERNAME):$(PROXY_PASSWORD)@";
    }
    for (name, url) in [("HTTP_PROXY", &proxy.http), ("HTTPS_PROXY", &proxy.https)] {
        let url = url.get().map(|url| url.replacen("://", scheme_end, 1));
        variables.extend(url.map(|url| variable(name, url)));
    }
    let listed = proxy.no_proxy.items().iter().map(|host| host.as_str());
    let direct = Vec::from_iter(listed.chain(direct));
    variables.extend((!direct.is_empty()).then(|| variable("NO_PROXY", direct.join(","))));
    variables
}

/// Its variables for a job's container, in both cases, since tools differ in which they read.
///
/// One with a login is left to the runner, which hands ARC's own address for it to the hook. Only
/// that has the password escaped.
pub(super) fn job_variables(proxy: &Proxy) -> Vec<Value> {
    if proxy.credentials.is_set() {
        return Vec::new();
    }
    let upper = variables(proxy, None);
    let lower = |it: &Value| variable(&it["name"].text().to_lowercase(), &it["value"]);
    let lower = Vec::from_iter(upper.iter().map(lower));
    [upper, lower].concat()
}
