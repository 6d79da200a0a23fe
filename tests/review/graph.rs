//! The fleet as a picture.

use argosmith::prelude::*;
use argosmith_cli::commands::graph::{Format, Options, draw};
use argosmith_tests::{Case, awkward_strings, ci, fleet};

use crate::support::*;

fn small() -> Case {
    fleet![
        cluster!(argocd = argocd!(self_managed = false), ..ci()),
        edge("edge"),
        runner_pool!(
            runners = 5..=25,
            docker = docker!(image = "docker:28-dind"),
            ..pool("linux")
        ),
        runner_pool!(drained = true, ..pool("old")),
        runner_pool!(clusters = [edge("edge")], set = standalone, ..pool("arm")),
    ]
}

fn drawn(case: Case, options: Options) -> Result<String, String> {
    draw(&snapshot(tree(case)), &options)
        .map(|text| plain(&text))
        .map_err(|error| error.to_string())
}

#[test]
fn the_tree_shows_order_and_capacity_by_cluster() {
    let expected = "\
bootstrap  3 pools, 5 to 35 runners · root of Argo CD on ci
├─ cluster ci  2 pools, 5 to 25 runners
│  ├─ wave -1 app arc-controller  ARC controller 0.14.2
│  └─ wave 0 set github-runners  2 pools, 5 to 25 runners
│     ├─ pool linux  5 to 25 runners · docker
│     └─ pool old  drained
└─ cluster edge  1 pool, 0 to 10 runners
   ├─ wave -1 app edge-arc-controller  ARC controller 0.14.2
   └─ wave 0 pool arm  0 to 10 runners
";
    assert_eq!(drawn(small(), Options::default()).unwrap(), expected);
}

#[test]
fn it_narrows_to_a_cluster_or_an_app() {
    let only = |cluster: Option<&str>, app: Option<&str>| {
        drawn(
            small(),
            Options {
                cluster: cluster.map(Into::into),
                app: app.map(Into::into),
                ..Options::default()
            },
        )
    };
    let edge = only(Some("edge"), None).unwrap();
    assert!(
        edge.contains("pool arm") && !edge.contains("linux"),
        "{edge}"
    );
    let linux = only(None, Some("linux")).unwrap();
    assert!(
        linux.lines().count() == 4 && linux.contains("set github-runners"),
        "{linux}"
    );
    assert_eq!(
        only(None, Some("linx")).unwrap_err(),
        "the fleet has no app, pool or set `linx`: did you mean `linux`?"
    );
    assert_eq!(
        only(Some("edge"), Some("linux")).unwrap_err(),
        "`linux` does not run on `edge`"
    );
}

#[test]
fn a_thousand_pools_fold_and_keep_their_totals() {
    let clusters: Vec<_> = (0..20)
        .map(|index| edge(&format!("edge-{index:02}")))
        .collect();
    let on = |cluster: &Cluster, index| {
        runner_pool!(
            clusters = [cluster],
            ..pool(&format!("{}-{index:02}", cluster.name.text()))
        )
    };
    let pools: Vec<_> = clusters
        .iter()
        .flat_map(|cluster| (0..50).map(move |index| on(cluster, index)))
        .collect();
    let snapshot = snapshot(tree(fleet![clusters.clone(), pools]));
    let drawn = |format, all| {
        plain(
            &draw(
                &snapshot,
                &Options {
                    format,
                    all,
                    ..Options::default()
                },
            )
            .unwrap(),
        )
    };

    let tree = drawn(Format::Tree, false);
    assert!(
        tree.starts_with("bootstrap  1000 pools, 0 to 10000 runners"),
        "{tree}"
    );
    assert!(
        tree.lines().count() < 125 && tree.contains("… 50 pools  0 to 500 runners"),
        "{tree}"
    );
    let chart = drawn(Format::Mermaid, false);
    assert!(
        chart.matches("->").count() < 48
            && chart.contains("<b>edge-19</b><br>50 pools, 0 to 500 runners"),
        "{chart}"
    );
    assert_eq!(
        drawn(Format::Tree, true).matches(" pool edge-").count(),
        1000
    );
}

#[test]
fn any_string_is_plain_text_in_a_mermaid_label() {
    let mut tree = tree(fleet![pool("linux")]);
    let values = argosmith_yaml::read(&tree["ci/values/ci/linux.yaml"])
        .unwrap()
        .remove(0);
    tree.retain(|path, _| !path.contains("/install/") && !path.contains("/applications/"));
    for name in awkward_strings(200) {
        let mut values = values.clone();
        values.set("runnerScaleSetName", name.as_str());
        tree.insert(
            "ci/values/ci/linux.yaml".into(),
            argosmith_yaml::write(&values),
        );
        let chart = draw(
            &snapshot(tree.clone()),
            &Options {
                format: Format::Mermaid,
                ..Options::default()
            },
        )
        .unwrap();
        let label = chart
            .split("([\"<b>")
            .nth(1)
            .unwrap()
            .split("</b>")
            .next()
            .unwrap();
        let decode = |part: &str| {
            let (code, rest) = part.split_once(';').unwrap();
            format!("{}{rest}", char::from_u32(code.parse().unwrap()).unwrap())
        };
        assert!(
            label
                .chars()
                .all(|c| c.is_alphanumeric() || " -.,/#;".contains(c)),
            "{label}"
        );
        let mut parts = label.split('#');
        let shown = parts.next().unwrap().to_owned() + &parts.map(decode).collect::<String>();
        assert!(
            shown == name || !name.chars().all(|c| c.is_ascii_graphic()),
            "{name:?} became {shown:?}"
        );
    }
}
