use std::net::IpAddr;

use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A pool has a proxy for HTTPS, and exempts no address that the Kubernetes API could have.
    ///
    /// The listener calls the API at its Service's IP address, which no name in `no_proxy` matches. A proxy
    /// outside the cluster cannot reach that, so the pool never scales.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", proxy = proxy!(https = "http://proxy.acme.example:3128", no_proxy = [".svc"]), ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", proxy = proxy!(https = "http://proxy.acme.example:3128", no_proxy = [".svc", "10.96.0.0/12"]), ..standard()),
    /// ```
    name = "proxied-api-server",
    level = Warning,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let may_be_api = |entry: &str| {
        let address = entry
            .split('/')
            .next()
            .unwrap_or_default()
            .trim_end_matches(":443");
        let is_of_cluster = |ip: IpAddr| !ip.is_loopback() && !address.starts_with("169.254.");
        // AKS can give pods the API's own name.
        entry == "*"
            || entry.contains("$(")
            || entry.ends_with("azmk8s.io")
            || address.parse().is_ok_and(is_of_cluster)
    };
    for pool in &plan.arc.pools {
        let (url, exempt) = (
            &pool.values["proxy"]["https"]["url"],
            &pool.values["proxy"]["noProxy"],
        );
        let mut entries = exempt.items().iter().flat_map(|it| it.text().split(','));
        if !url.is_null() && !entries.any(|entry| may_be_api(entry.trim())) {
            let message = "the listener would call the Kubernetes API through this proxy, so the pool might never scale";
            let field = report.advice("no_proxy", "noProxy");
            let help =
                format!("add the cluster's service range, such as \"10.96.0.0/12\", to `{field}`");
            report.add(&pool.placed.owner, url.origin, message, help);
        }
    }
}
