//! Cluster Secrets and repository credentials.

use argosmith::prelude::*;
use argosmith_model::Value;
use argosmith_tests::{ci, fleet};

use crate::{chart, spoke, yaml};

const SECRET: &str = "ci/argocd/secrets/cluster-edge.yaml";
const PEM: &str = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";

fn edge() -> Cluster {
    cluster!(server = "https://edge.acme.dev/", ..spoke("edge"))
}

fn config(secret: &Value) -> Value {
    serde_json::from_str(secret["stringData"]["config"].text()).unwrap()
}

#[test]
fn a_cloud_identity_gives_a_whole_secret() {
    let all = environment!(name = "all", labels = [("tier", "production")]);
    let aws = aws_auth!(cluster_name = "edge", role_arn = "arn:aws:iam::1:role/a");
    let secret = fleet![
        cluster!(
            environment = &all,
            labels = [("region", "eu")],
            auth = aws,
            ..edge()
        ),
        all
    ]
    .clean()
    .yaml(SECRET);
    assert_eq!(
        secret["metadata"]["labels"],
        yaml("{argocd.argoproj.io/secret-type: cluster, tier: production, region: eu}")
    );
    assert_eq!(secret["stringData"]["server"], "https://edge.acme.dev");
    assert_eq!(
        config(&secret),
        yaml("awsAuthConfig: {clusterName: edge, roleARN: 'arn:aws:iam::1:role/a'}")
    );
    for (auth, argument) in [(Auth::Gcp, "gcp"), (Auth::Azure, "azure")] {
        let secret = fleet![cluster!(auth = auth, ..edge())].clean().yaml(SECRET);
        assert_eq!(config(&secret)["execProviderConfig"]["args"][0], argument);
    }
}

#[test]
fn the_authority_is_a_certificate_however_it_was_saved() {
    let with = |text: &str| {
        fleet![cluster!(auth = Auth::Gcp, ca = "edge.pem", ..edge())]
            .file("config/edge.pem", text)
            .check()
    };
    let encoded =
        "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCkFBQUEKLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=";
    for text in [PEM, PEM.trim_end(), &PEM.replace('\n', "  \n\n  ")] {
        assert_eq!(
            config(&with(text).yaml(SECRET))["tlsClientConfig"]["caData"],
            encoded
        );
    }
    assert!(with(encoded).only("cluster-access").help.contains("base64"));
    let leaked = with(&format!("{PEM}-----BEGIN EC PRIVATE KEY-----\nhunter2\n"));
    assert!(!leaked.only("cluster-access").text().contains("hunter2"));
}

#[test]
fn a_destination_has_a_name_or_a_server() {
    let destination = |cluster: Cluster| {
        let web = app!(
            name = "web",
            app_name = "web",
            clusters = [&cluster],
            ..chart()
        );
        let checked = fleet![cluster, web].clean();
        assert!(!checked.tree().contains_key(SECRET));
        checked.application("web")["spec"]["destination"].clone()
    };
    let external = || cluster!(auth = Auth::External, ..edge());
    assert_eq!(
        destination(cluster!(argocd_name = "Edge 1", ..external())),
        yaml("{name: Edge 1, namespace: shop}")
    );
    assert_eq!(
        destination(cluster!(destination_by = Destination::Server, ..external())),
        yaml("{server: 'https://edge.acme.dev', namespace: shop}")
    );
    assert_eq!(
        destination(cluster!(destination_by = Destination::Name, ..ci())),
        yaml("{name: in-cluster, namespace: shop}")
    );
}

#[test]
fn labels_on_argo_cds_own_cluster_keep_its_name() {
    let secret = fleet![cluster!(labels = [("tier", "hub")], ..ci())]
        .clean()
        .yaml("ci/argocd/secrets/cluster-ci.yaml");
    assert_eq!(
        secret["stringData"],
        yaml("{name: in-cluster, server: 'https://kubernetes.default.svc'}")
    );
}

#[test]
fn external_secrets_supplies_only_what_is_secret() {
    let secret = |name| {
        secret!(
            name = name,
            provider = external_secret!(store = "vault", entry = name)
        )
    };
    let registry = repository!(
        url = "oci://ghcr.io/acme/charts",
        credentials = secret("charts")
    );
    let checked = fleet![
        secret("edge"),
        secret("charts"),
        cluster!(auth = secret("edge"), ..edge()),
        cluster!(argocd = argocd!(repositories = [registry]), ..ci()),
    ]
    .clean();
    let template = |name| {
        checked.yaml(&format!("ci/argocd/externalsecrets/{name}.yaml"))["spec"]["target"]["template"].clone()
    };
    assert_eq!(
        template("edge")["metadata"]["labels"]["argocd.argoproj.io/secret-type"],
        "cluster"
    );
    assert_eq!(template("edge")["data"]["server"], "https://edge.acme.dev");
    assert_eq!(template("charts")["data"]["url"], "ghcr.io/acme/charts");
    assert_eq!(template("charts")["data"]["enableOCI"], "true");
}

#[test]
fn terraform_asks_for_the_keys_that_each_login_needs() {
    let secret = |name| secret!(name = name, provider = Provider::Terraform);
    let repositories = [
        repository!(
            url = "git@github.com:acme/a.git",
            credentials = secret("by-ssh")
        ),
        repository!(
            url = "https://github.com/acme/",
            match_prefix = true,
            login = Login::GitHubApp,
            credentials = secret("by-app")
        ),
    ];
    let tree = fleet![
        ["by-ssh", "by-app", "edge"].map(secret).to_vec(),
        cluster!(auth = secret("edge"), ..edge()),
        cluster!(
            argocd = argocd!(install = Install::Terraform, repositories = repositories),
            ..ci()
        ),
    ]
    .clean()
    .tree();
    let module: String = tree
        .iter()
        .filter(|(path, _)| path.ends_with(".tf"))
        .map(|(_, text)| text.as_str())
        .collect();
    for text in [
        "sshPrivateKey",
        "githubAppInstallationID",
        "\"repo-creds\"",
        "var.edge_config",
        "\"https://edge.acme.dev\"",
    ] {
        assert!(module.contains(text), "no {text} in {module}");
    }
}

#[test]
fn faults_of_a_cluster() {
    let only = |cluster: Cluster, rule| fleet![cluster].check().only(rule).text();
    only(
        cluster!(auth = Auth::Gcp, ..spoke("edge")),
        "cluster-access",
    );
    only(
        cluster!(destination_by = Destination::Server, ..spoke("edge")),
        "cluster-access",
    );
    only(cluster!(auth = Auth::Gcp, ..ci()), "cluster-access");
    only(spoke("in-cluster"), "duplicate-cluster");
    only(
        cluster!(
            server = "https://kubernetes.default.svc:443",
            auth = Auth::Gcp,
            ..edge()
        ),
        "duplicate-cluster",
    );
    let exec =
        |args: &[&str]| cluster!(auth = exec_auth!(command = "login", args = args), ..edge());
    assert!(!only(exec(&["--client-secret=hunter2"]), "exec-auth-credential").contains("hunter2"));
    only(exec(&["--role", "CHANGEME"]), "cluster-placeholder");
    fleet![exec(&[
        "get-token",
        "--token-file",
        "/var/run/token",
        "-c",
        "a < b > c"
    ])]
    .clean();
}
