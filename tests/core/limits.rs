//! Each kind of input is refused past the limits of docs/limits.md, in words that name the limit.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use argosmith::prelude::*;
use argosmith_argocd::glob::Glob;
use argosmith_argocd::{ProblemKind, template};
use argosmith_cli::commands::import::Arguments as Import;
use argosmith_cli::repository::render::{self, Context};
use argosmith_model::{Value, object};
use argosmith_plan::apps::{RENDERS_FACT, Render};
use argosmith_tests::{Case, ci, fleet, standard};
use argosmith_yaml::MAX_BYTES;

use crate::chart;

const TOO_LARGE: &str = "larger than the limit of 64 MiB";

fn nested(levels: usize) -> String {
    format!("a: {}{}\n", "[".repeat(levels - 1), "]".repeat(levels - 1))
}

/// Short texts that pass a limit, each with the limit's words. Argo CD takes each for a manifest.
fn excessive() -> [(String, &'static str); 2] {
    let level = |n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let aliases = format!("a0: &a0 x\n{}", String::from_iter((1..12).map(level)));
    [
        (nested(101), "limit of 100 levels"),
        (aliases, "limit of 50000 nodes from aliases"),
    ]
    .map(|(text, words)| {
        (
            text + "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: argocd-cm}\n",
            words,
        )
    })
}

/// A file one byte past the limit, which takes no room on disk.
fn write_too_large(path: &Path) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let file = File::create(path).unwrap();
    file.set_len(MAX_BYTES as u64 + 1).unwrap();
}

#[track_caller]
fn holds(said: impl ToString, words: &str) {
    let said = said.to_string();
    assert!(said.contains(words), "no {words:?} in {said:?}");
}

#[test]
fn the_reader_takes_text_however_it_was_saved_and_refuses_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    let read =
        |bytes: &[u8]| fs::write(&path, bytes).and_then(|()| argosmith_yaml::read_text(&path));
    assert_eq!(read("\u{feff}é\r\nb\n".as_bytes()).unwrap(), "é\nb\n");
    for other in [&b"\xff\xfea\0"[..], b"caf\xe9"] {
        holds(read(other).unwrap_err(), "not UTF-8");
    }
    write_too_large(&path);
    holds(argosmith_yaml::read_text(&path).unwrap_err(), TOO_LARGE);
    holds(
        argosmith_yaml::read_text(folder.path()).unwrap_err(),
        "not a file",
    );
    holds(
        argosmith_yaml::read_stream(io::repeat(0), MAX_BYTES).unwrap_err(),
        TOO_LARGE,
    );
    assert_eq!(argosmith_yaml::read_stream(&b"abc"[..], 3).unwrap(), b"abc");
}

#[test]
fn yaml_is_refused_past_each_limit() {
    let deeper = |n| {
        format!(
            "a{n}: &a{n} {}*a{}{}\n",
            "[".repeat(60),
            n - 1,
            "]".repeat(60)
        )
    };
    let long = format!("a: &a {}\nb: [{}]", "x".repeat(1 << 20), "*a,".repeat(70));
    for (text, words) in [
        ("[".repeat(100_000), "limit of 100 levels"),
        ("- ".repeat(100_000), "limit of 100 levels"),
        (
            format!("a0: &a0 x\n{}{}", deeper(1), deeper(2)),
            "limit of 100 levels",
        ),
        (long, "limit of 64 MiB with its aliases expanded"),
        ("---\n".repeat(100_001), "limit of 100000 documents"),
        (" ".repeat(MAX_BYTES + 1), TOO_LARGE),
    ] {
        holds(argosmith_yaml::read(&text).unwrap_err(), words);
    }
}

#[test]
fn yaml_is_refused_past_its_most_nodes() {
    let text = "- 1\n".repeat(argosmith_yaml::MAX_NODES);
    holds(
        argosmith_yaml::read(&text).unwrap_err(),
        "limit of 1000000 nodes",
    );
}

#[test]
fn yaml_within_the_limits_is_read() {
    let comments = "  # note\n".repeat(500);
    for text in [
        nested(100),
        format!("a:\n{comments}  b: 1\n"),
        format!("a:\n-\n{comments}  b: 1\n"),
        format!("a: [\n{comments}  1]\n"),
        format!("a: &a {{b: 1}}\nc:\n{}", "- <<: *a\n".repeat(10_001)),
    ] {
        assert_eq!(argosmith_yaml::read(&text).map(|all| all.len()), Ok(1));
    }
}

fn web() -> App {
    app!(name = "web", clusters = [ci()], namespace = "web")
}

/// A fleet for each kind of YAML file that a config names, with that file's path.
fn readers_of_yaml() -> Vec<(Case, &'static str)> {
    let sealed = secret!(
        name = "github",
        provider = encrypted_file!(path = "sealed.yaml")
    );
    let pool = runner_pool!(name = "linux", credentials = &sealed, ..standard());
    let check = health_check!(
        group = "example.com",
        kind = "Widget",
        phases = phases!(healthy = ["Ready"]),
        cases = [health_case!(file = "case.yaml", expect = Health::Healthy)],
    );
    let folder = || fleet![app!(source = directory!(path = "web"), ..web())];
    let overlay = || fleet![app!(source = kustomize!(path = "web"), ..web())];
    vec![
        (
            fleet![app!(source = chart(), values = "values.yaml", ..web())],
            "config/values.yaml",
        ),
        (
            fleet![workflows!(
                path = "flows",
                repo = "https://github.com/acme/web"
            )],
            "config/flows/ci.yml",
        ),
        (fleet![sealed, pool], "sealed.yaml"),
        (fleet![check], "config/case.yaml"),
        (folder(), "web/objects.yaml"),
        (overlay(), "web/kustomization.yaml"),
    ]
}

#[test]
fn each_yaml_file_of_a_config_is_held_to_the_limits() {
    for (text, words) in excessive() {
        for (case, path) in readers_of_yaml() {
            let checked = case.file(path, &text).check();
            let refusal = checked
                .findings
                .iter()
                .find(|one| one.message.contains(words));
            let place = refusal.and_then(|finding| finding.data.as_ref());
            assert_eq!(
                place.map(|place| &*place.file),
                Some(path),
                "{}",
                checked.report()
            );
        }
    }
}

#[test]
fn a_rendered_chart_and_the_lock_file_are_held_to_the_limits() {
    let folder = tempfile::tempdir().unwrap();
    let path = |path| folder.path().join(path);
    let context = Context {
        helm: "no-such-helm".into(),
        ..Context::new(folder.path(), &path("target"))
    };
    let checked = fleet![
        cluster!(kubernetes_version = "1.34.1", ..ci()),
        app!(render = true, source = helm!(path = "chart"), ..web())
    ]
    .file(
        "chart/Chart.yaml",
        "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    )
    .clean();
    let renders: Vec<Render> = checked.fact(RENDERS_FACT);
    let refusal = || match render::run(&renders, None, &context) {
        Ok(outcome) => outcome.problems[0].message.clone(),
        Err(error) => format!("{error:#}"),
    };
    for file in [
        "chart/Chart.yaml",
        "chart/Chart.lock",
        "manifests/argosmith.lock",
    ] {
        write_too_large(&path(file));
        holds(refusal(), &format!("{file}: it is {TOO_LARGE}"));
        for (text, words) in excessive() {
            fs::write(path(file), text).unwrap();
            let said = refusal();
            holds(&said, file);
            holds(&said, words);
        }
        fs::write(path(file), "format: 1\n").unwrap();
    }
    write_too_large(&path("chart/charts/web-1.0.0.tgz"));
    holds(refusal(), &format!("web-1.0.0.tgz: it is {TOO_LARGE}"));
    fs::remove_dir_all(path("chart/charts")).unwrap();
    for part in 0..5 {
        let file = File::create(path("chart").join(part.to_string())).unwrap();
        file.set_len(MAX_BYTES as u64).unwrap();
    }
    holds(refusal(), "limit of 256 MiB");
}

#[test]
fn imported_files_are_held_to_the_limits() {
    let folder = tempfile::tempdir().unwrap();
    write_too_large(&folder.path().join("large.yaml"));
    for (index, (text, _)) in excessive().iter().enumerate() {
        fs::write(folder.path().join(format!("{index}.yaml")), text).unwrap();
    }
    let import = Import {
        source: folder.path().into(),
        into: folder.path().join("fleet"),
        roots: Vec::new(),
        repo: Some("https://github.com/acme/gitops".into()),
        branch: None,
        argosmith_path: None,
    };
    let said = import
        .preview()
        .unwrap_or_else(|error| format!("{error:#}"));
    holds(&said, TOO_LARGE);
    excessive()
        .iter()
        .for_each(|(_, words)| holds(&said, words));
}

#[test]
fn health_objects_are_held_to_the_limits() {
    for (text, words) in excessive() {
        let error =
            argosmith_cli::commands::health::parse_objects(&text, "objects.yaml").unwrap_err();
        holds(format!("{error:#}"), words);
    }
}

#[test]
fn lua_is_refused_past_its_size_and_depth() {
    let deep = format!("return {}{}", "{".repeat(100_000), "}".repeat(100_000));
    for (source, words) in [
        ("-- note\n".repeat(1 << 17) + "return {}", "limit of 1 MiB"),
        (deep, "too many syntax levels"),
    ] {
        holds(argosmith_lua::parse(&source).unwrap_err().message, words);
    }
}

#[test]
fn a_template_that_would_exhaust_the_machine_is_left_to_argo_cd() {
    let looped = |start: &str, times: u32, step: &str| {
        format!(
            "{{{{ $a := {start} }}}}{{{{ range {times} }}}}{{{{ $a = {step} }}}}{{{{ end }}}}{{{{ toJson $a }}}}"
        )
    };
    let twice = |n: u32| {
        let call = format!("{{{{ template \"{}\" }}}}", n + 1);
        format!("{{{{ define \"{n}\" }}}}{call}{call}{{{{ end }}}}")
    };
    let calls = String::from_iter((0..60).map(twice));
    for text in [
        looped("1", 99, "print $a $a"),
        looped("1", 99, "println $a $a"),
        looped(r#""\\""#, 99, "js $a"),
        looped("1", 99, "list $a $a"),
        looped("1", 99, r#"dict "a" $a "b" $a"#),
        looped("1", 99_999, "list $a"),
        looped("1", 99_999, r#"upper (repeat 999999 "a")"#),
        r#"{{ join (repeat 999999 "a") (until 40000) }}"#.into(),
        r#"{{ printf "%65000v" (until 40000) }}"#.into(),
        "{{ uniq (until 40000) }}".into(),
        calls + r#"{{ define "60" }}{{ end }}{{ template "0" }}"#,
    ] {
        let spec = object! { "goTemplate": true };
        let problem = template::render(&spec, &text, &Value::NULL).unwrap_err();
        assert_eq!(problem.kind, ProblemKind::Unknowable, "{text}");
        holds(problem.message, "too large to evaluate");
        // The next one starts afresh.
        assert_eq!(
            template::render(&spec, "{{ print 1 }}", &Value::NULL)
                .ok()
                .unwrap(),
            "1"
        );
    }
}

#[test]
fn a_glob_whose_ends_overlap_takes_linear_room() {
    let end = "a".repeat(50_000);
    let glob = Glob::plain(&format!("{end}*{end}"));
    assert!(glob.matches(&end) && !glob.matches(&end[1..]));
}
