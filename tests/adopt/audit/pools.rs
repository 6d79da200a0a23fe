//! The rules about runner pools, on values and objects as people write them.

use super::{Repo, URL, application, release};

const POOL: &str = "gha-runner-scale-set";
const VALUES: &str = "\
githubConfigUrl: https://github.com/acme
githubConfigSecret: github
maxRunners: 5
controllerServiceAccount:
  namespace: arc-systems
  name: arc-gha-rs-controller
";
const RUNNER: &str = "\
template:
  spec:
    containers:
      - name: runner
        image: ghcr.io/actions/actions-runner:2.330.0
        command: [/home/runner/run.sh]
";

/// With a controller, and the pool `linux`.
fn with_pool() -> Repo {
    with_pool_of("0.14.2")
}

fn with_pool_of(version: &str) -> Repo {
    let (repo, controller) = (Repo::new(), format!("{POOL}-controller"));
    repo.write(
        "apps/arc.yaml",
        &release("arc", &controller, version, "arc-systems"),
    )
    .write("values/arc.yaml", "")
    .write(
        "apps/linux.yaml",
        &release("linux", POOL, version, "runners"),
    )
    .write("values/linux.yaml", VALUES);
    repo
}

#[test]
fn a_fault_in_the_values_of_a_pool_is_at_its_line() {
    let repo = with_pool();
    assert_eq!(repo.quoted(), [""; 0]);
    let whole = format!("{VALUES}{RUNNER}");
    let token = format!(
        "githubConfigSecret: {{github_token: ghp_{}}}",
        "a".repeat(36)
    );
    let leak = format!("inline-credentials: {token}");
    for (old, new, found) in [
        (
            "maxRunners: 5",
            "maxRunners: 5\nminRunner: 1",
            "unknown-arc-field: minRunner: 1",
        ),
        (
            "maxRunners: 5",
            "maxRunners: '5'",
            "runner-counts: maxRunners: '5'",
        ),
        (
            "maxRunners: 5",
            "maxRunners: 5\nminRunners: 6",
            "runner-counts: minRunners: 6",
        ),
        (
            "maxRunners: 5",
            "maxRunners: 0",
            "empty-pool: maxRunners: 0",
        ),
        (
            "maxRunners: 5\n",
            "",
            "unbounded-pool: githubConfigUrl: https://github.com/acme",
        ),
        (
            "name: arc-gha",
            "name: gha",
            "controller-account-mismatch: name: gha-rs-controller",
        ),
        (
            "  namespace: arc-systems\n",
            "",
            "controller-account-mismatch: controllerServiceAccount:",
        ),
        (
            "name: runner",
            "name: agent",
            "runner-container: containers:",
        ),
        (
            "        command: [/home/runner/run.sh]\n",
            "",
            "missing-runner-command: - name: runner",
        ),
        (
            "template:",
            "containerMode: {type: kubernetes}\ntemplate:",
            "container-mode-mismatch: containerMode: {type: kubernetes}",
        ),
        (
            "run.sh]",
            "run.sh]\n        envFrom: [{secretRef: {name: github}}]",
            "exposed-credentials: envFrom: [{secretRef: {name: github}}]",
        ),
        (
            "run.sh]",
            "run.sh]\n        securityContext: {runAsUser: 0}",
            "runner-as-root: securityContext: {runAsUser: 0}",
        ),
        (
            "run.sh]",
            "run.sh]\n        volumeMounts: [{name: tmp, mountPath: /tmp}]",
            "invalid-pod: volumeMounts: [{name: tmp, mountPath: /tmp}]",
        ),
        ("githubConfigSecret: github", &token, &leak),
    ] {
        repo.write("values/linux.yaml", &whole.replace(old, new));
        assert_eq!(repo.quoted(), [found], "{new}");
    }
    for format in ["human", "json", "github", "sarif"] {
        let shown = repo
            .audit(&["--repo", URL, "--format", format])
            .exits(1)
            .stdout;
        assert!(!shown.contains("ghp_"), "{shown}");
    }
}

#[test]
fn what_is_meant_or_cannot_be_told_is_no_finding() {
    let repo = with_pool();
    let own_image = "template: {spec: {containers: [{name: runner, image: 'own:1'}]}}\n";
    for values in [
        format!("{VALUES}{own_image}"),
        format!("{VALUES}x-shared: &shared {{}}\nrunnerScaleSetName: ''\nscaleSetLabels: []\n"),
        VALUES.replace("maxRunners: 5", "minRunners: 0\nmaxRunners: 0"),
        VALUES.replace(
            "Secret: github",
            "Secret: {github_token: '<path:kv/ci#token>'}",
        ),
    ] {
        assert_eq!(
            repo.write("values/linux.yaml", &values).quoted(),
            [""; 0],
            "{values}"
        );
    }
    // Some of its values are at another revision.
    let far = release("linux", POOL, "0.14.2", "runners")
        .replace("ref: own", "ref: own, targetRevision: v1");
    assert_eq!(repo.write("apps/linux.yaml", &far).quoted(), [""; 0]);
    assert!(
        repo.unchecked()
            .contains("the values of the chart gha-runner-scale-set")
    );
}

#[test]
fn a_pool_is_held_against_its_controller_and_its_neighbours() {
    let repo = with_pool();
    repo.write(
        "apps/linux.yaml",
        &release("linux", POOL, "0.13.1", "runners"),
    )
    .write(
        "apps/twin.yaml",
        &release("twin", POOL, "0.14.2", "runners"),
    )
    .write(
        "values/twin.yaml",
        &format!("{VALUES}runnerScaleSetName: linux\n"),
    );
    let found = [
        "arc-version-skew: targetRevision: 0.13.1",
        "duplicate-pool: runnerScaleSetName: linux",
    ];
    assert_eq!(repo.quoted(), found);

    let repo = with_pool();
    let controller = release(
        "arc",
        &format!("{POOL}-controller"),
        "0.14.2",
        "arc-systems",
    );
    repo.write(
        "apps/arc.yaml",
        &controller.replace("ServerSideApply", "CreateNamespace"),
    )
    .write("values/arc.yaml", "flags: {watchSingleNamespace: ci}\n");
    let found = repo.found(&["--repo", URL]);
    assert_eq!(
        found,
        [
            "client-side-apply apps/arc.yaml:13",
            "unwatched-pool apps/linux.yaml:12"
        ]
    );
}

#[test]
fn a_pool_is_found_in_a_wrapper_in_a_kustomization_and_as_an_object() {
    let faulty = format!("{VALUES}minRunners: 6\n");
    let nested = |key: &str| format!("{key}:\n  {}", faulty.replace('\n', "\n  ").trim_end());
    let dependency =
        format!("{{name: {POOL}, version: 0.14.2, repository: 'oci://charts.example.com'");
    let wrapper = format!(
        "apiVersion: v2\nname: pools\nversion: 1.0.0\ndependencies:\n  - {dependency}, alias: big}}\n  \
         - {dependency}, alias: retired, condition: keep}}\n"
    );
    let wrapped = format!("keep: false\n{}\n{}\n", nested("big"), nested("retired"));
    let inflated = format!(
        "helmCharts:\n  - {{name: {POOL}, repo: 'oci://charts.example.com', version: 0.14.2, releaseName: big, valuesFile: values.yaml}}\n"
    );
    let object = format!(
        "apiVersion: actions.github.com/v1alpha1\nkind: AutoscalingRunnerSet\nmetadata: {{name: big}}\nspec:\n  \
         githubConfigUrl: https://github.com/acme\n  githubConfigSecret: github\n  maxRunners: 5\n  minRunners: 6\n  {}",
        RUNNER.replace('\n', "\n  ")
    );
    for files in [
        &[("Chart.yaml", &wrapper), ("values.yaml", &wrapped)][..],
        &[("kustomization.yaml", &inflated), ("values.yaml", &faulty)],
        &[("pool.yaml", &object)],
    ] {
        let repo = with_pool();
        repo.write("apps/big.yaml", &application("big", "big"));
        for (name, text) in files {
            repo.write(&format!("big/{name}"), text);
        }
        assert_eq!(
            repo.quoted(),
            ["runner-counts: minRunners: 6"],
            "{}",
            files[0].0
        );
    }
}

#[test]
fn only_a_job_that_is_meant_for_a_pool_and_misses_it_is_a_finding() {
    let repo = with_pool();
    repo.write(
        "values/linux.yaml",
        &format!("{VALUES}runnerScaleSetName: linux-large\n"),
    );
    for (asked, is_fault) in [
        ("linux-large", false),
        ("ubuntu-latest", false),
        ("[self-hosted, on-premises]", false),
        ("linux-small", false),
        ("[self-hosted, linux]", false),
        ("linux-lagre", true),
        ("linux_large", true),
        ("[self-hosted, linux-large]", true),
    ] {
        let workflow = format!("on: push\njobs:\n  test:\n    runs-on: {asked}\n");
        let found =
            Vec::from_iter(is_fault.then(|| format!("no-runner-for-job: runs-on: {asked}")));
        assert_eq!(
            repo.write(".github/workflows/ci.yml", &workflow).quoted(),
            found
        );
    }
}

#[test]
fn values_at_the_top_of_a_wrapper_are_one_fault() {
    let (repo, chart) = (
        with_pool(),
        format!("name: big\ndependencies: [{{name: {POOL}, version: 0.14.2}}]\n"),
    );
    repo.write("apps/big.yaml", &application("big", "big"))
        .write("big/Chart.yaml", &chart)
        .write("big/values.yaml", VALUES);
    assert_eq!(
        repo.found(&["--repo", URL]),
        ["values-not-nested big/values.yaml:1"]
    );
}

#[test]
fn the_first_charts_named_the_controllers_account_in_full() {
    let values = VALUES.replace("gha-rs-controller", &format!("{POOL}-controller"));
    let repo = with_pool_of("0.4.0");
    repo.write("values/linux.yaml", &values);
    assert_eq!(
        repo.quoted(),
        ["unknown-arc-version: targetRevision: 0.4.0"]
    );
}
