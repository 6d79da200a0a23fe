//! Small seeded repositories, each with what Argo CD might read differently from us.

use std::collections::BTreeMap;

use argosmith_model::{Value, object};
use argosmith_tests::Random;

/// A repository, and the Application that is applied to read it.
pub struct Case {
    /// What the name of each of its Applications starts with.
    pub prefix: String,
    pub url: String,
    /// A text that starts with `->` is a link's target.
    pub files: BTreeMap<String, String>,
    pub root: Value,
}

const NAMES: [&str; 14] = [
    "a.yaml",
    "b.yml",
    "z.yaml",
    ".hidden.yaml",
    "two words.yaml",
    "é.yaml",
    "UP.YAML",
    "a.yaml.bak",
    "notes.txt",
    "yaml",
    "sub/c.yaml",
    "sub/deep/d.yml",
    ".git-like/e.yaml",
    "sub.yaml/f.yaml",
];
const PATTERNS: [&str; 9] = [
    "*.yaml",
    "a.yaml",
    "sub/*",
    "{a.yaml,*.json}",
    "**/*.yml",
    "?.y*",
    "[a-c]*",
    "sub",
    "*",
];

struct Generator {
    random: Random,
    case: Case,
    /// How many names have been given out.
    names: usize,
}

pub fn case(seed: u64) -> Case {
    let mut generator = Generator {
        random: Random(seed),
        case: Case {
            prefix: format!("case-{seed}-"),
            url: format!("https://github.com/acme/case-{seed}"),
            files: BTreeMap::from([("README.md".into(), "A case.".into())]),
            root: Value::NULL,
        },
        names: 0,
    };
    generator.case.root = generator.application(0);
    if generator.one_in(50) {
        generator.write("docs/outside", "->../../outside");
    }
    generator.case
}

impl Generator {
    fn one_in(&mut self, odds: usize) -> bool {
        self.random.below(odds) == 0
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("{}{}", self.case.prefix, self.names)
    }

    fn write(&mut self, path: &str, text: &str) {
        self.case.files.insert(path.into(), text.into());
    }

    fn config_map(&mut self) -> Value {
        let namespace = self.one_in(4).then_some("default");
        let metadata = object! { "name": self.name(), "namespace": namespace };
        object! { "apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata }
    }

    fn config_map_text(&mut self) -> String {
        argosmith_yaml::write(&self.config_map())
    }

    /// The text of a YAML file, which may be no manifest.
    fn yaml(&mut self) -> String {
        let (one, other) = (self.config_map_text(), self.config_map_text());
        let items = [self.config_map(), self.config_map()];
        let list = object! { "apiVersion": "v1", "kind": "List", "items": items };
        match self.random.below(40) {
            0 => format!("---\n# nothing\n---\n{one}---\n\n---\n{other}"),
            1 => argosmith_yaml::write(&list),
            2 => argosmith_yaml::write(&list).replace("kind: List", "kind: ConfigMapList"),
            3 => "apiVersion: v1\nkind: List\nitems:\n".into(),
            4 => format!("{one}# +argocd:skip-file-rendering\n"),
            5 => "replicas: 3\n".into(),
            6 => "- a\n- b\n".into(),
            7 => "kind: [unclosed\n".into(),
            8 => String::new(),
            9 => format!("\u{feff}{}", one.replace('\n', "\r\n")),
            10 => self.config_map().to_string(),
            11 => format!("{one}---\n{one}"),
            12 => format!("replicas: 3\n---\n{}", self.config_map()),
            13 => format!("{one}---\nreplicas: 3\n"),
            14 => format!("{one}data: [unclosed\n"),
            15 => format!("replicas: 3\n---\n{one}"),
            16..=20 => format!("{one}---\n{other}"),
            _ => one,
        }
    }

    fn json(&mut self) -> String {
        let one = self.config_map();
        match self.random.below(12) {
            0 => object! { "apiVersion": "v1", "kind": "List", "items": [one] }.to_string(),
            1 => Value::list([one]).to_string(),
            2 => r#"{"name": "package"}"#.into(),
            3 => format!("{one}\n{}", self.config_map()),
            4 => argosmith_yaml::write(&one),
            _ => one.to_string(),
        }
    }

    fn link(&mut self, folder: &str) {
        let (shared, text) = (self.name(), self.config_map_text());
        self.write(&format!("{shared}/object.yaml"), &text);
        self.write(&format!("{shared}/again"), "->object.yaml");
        self.write(&format!("{shared}-link"), &format!("->{shared}"));
        let (name, target) = self.random.pick(&[
            ("link.yaml", "@/object.yaml"),
            ("link.yaml", "@/again"),
            ("link.yaml", "@-link/object.yaml"),
            ("link.yaml", "@/missing.yaml"),
            ("link.yaml", "@"),
            ("link.txt", "@/object.yaml"),
            ("linked", "@"),
        ]);
        let up = "../".repeat(folder.split('/').count());
        let target = format!("->{up}{}", target.replace('@', &shared));
        self.write(&format!("{folder}/{name}"), &target);
    }

    fn chart(&mut self, folder: &str) {
        let name = self.name();
        let chart = format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n");
        let template = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  \
                        name: {{ .Release.Name }}-{{ .Chart.Name }}-{{ .Values.word }}\n";
        self.write(&format!("{folder}/Chart.yaml"), &chart);
        self.write(&format!("{folder}/values.yaml"), "word: default\n");
        self.write(&format!("{folder}/templates/object.yaml"), template);
    }

    fn kustomization(&mut self, folder: &str) {
        let (base, text) = (self.name(), self.config_map_text());
        self.write(&format!("{base}/object.yaml"), &text);
        self.write(
            &format!("{base}/kustomization.yaml"),
            "resources: [object.yaml]",
        );
        let up = "../".repeat(folder.split('/').count());
        let name =
            (self.random).pick(&["kustomization.yaml", "kustomization.yml", "Kustomization"]);
        let text = format!("{{resources: [{up}{base}], namePrefix: k-}}");
        self.write(&format!("{folder}/{name}"), &text);
    }

    fn plain_files(&mut self, folder: &str) {
        for _ in 0..=self.random.below(4) {
            let (name, text) = (self.random.pick(&NAMES), self.yaml());
            self.write(&format!("{folder}/{name}"), &text);
        }
        if self.one_in(4) {
            let text = self.json();
            self.write(&format!("{folder}/object.json"), &text);
        }
        if self.one_in(3) {
            self.link(folder);
        }
    }

    fn directory_options(&mut self) -> Value {
        let recurse = self.one_in(2).then_some(true);
        let [include, exclude] =
            [(); 2].map(|()| self.one_in(3).then(|| self.random.pick(&PATTERNS)));
        object! { "recurse": recurse, "include": include, "exclude": exclude }.non_empty()
    }

    fn at(&mut self, path: &str) -> Value {
        let url = self
            .random
            .pick(&["@", "@", "@.git"])
            .replace('@', &self.case.url);
        let revision = self.random.pick(&["main", "HEAD", "refs/heads/main"]);
        object! { "repoURL": url, "targetRevision": revision, "path": path }
    }

    /// A source whose folder holds no Application. `referred` is the name of a source's `ref`.
    fn leaf(&mut self, application: &str, referred: Option<&str>) -> Value {
        let folder = format!("apps/{}", self.name());
        self.plain_files(&folder);
        let mut source = self.at(&folder);
        match self.random.below(14) {
            0 => self.kustomization(&folder),
            1 => {
                self.chart(&folder);
                self.kustomization(&folder);
                let key = self
                    .random
                    .pick(&["helm", "kustomize", "directory", "", ""]);
                let options = object! {
                    "helm": object! { "releaseName": "named" },
                    "kustomize": object! { "nameSuffix": "-s" },
                    "directory": object! { "include": "*.yml" },
                };
                source.set(key, &options[key]);
            }
            2 | 3 => {
                self.chart(&folder);
                source.set("helm", self.helm_options(&folder, referred));
            }
            4 => {
                let program = format!("[{}]", self.config_map());
                self.write(&format!("{folder}/main.jsonnet"), &program);
            }
            _ => source.set("directory", self.directory_options()),
        }
        if self.one_in(6) {
            let name = self
                .random
                .pick(&["", "-other", &format!("-{application}")])
                .to_owned();
            let changes = object! { "directory": self.directory_options(), "path": "elsewhere" };
            let text = argosmith_yaml::write(&changes);
            self.write(&format!("{folder}/.argocd-source{name}.yaml"), &text);
        }
        let spelt = match self.random.below(20) {
            0 => format!("./{folder}/"),
            1 => format!("apps/../{folder}"),
            2 => format!("{folder}-missing"),
            3 => {
                self.write(&format!("{folder}-link"), &format!("->../{folder}"));
                format!("{folder}-link")
            }
            _ => folder,
        };
        source.set("path", spelt);
        source
    }

    fn helm_options(&mut self, folder: &str, referred: Option<&str>) -> Value {
        let shared = self.name();
        self.write(&format!("{folder}/own.yaml"), "word: own");
        for name in ["a", "b", "sub/c"] {
            let text = format!("word: {}", name.replace('/', "-"));
            self.write(&format!("{shared}/{name}.yaml"), &text);
        }
        let start = referred.map_or(String::new(), |name| format!("${name}"));
        let files = (0..self.random.below(4)).map(|_| {
            let choices = [
                "own.yaml",
                "../../#/a.yaml",
                "@/#/b.yaml",
                "@/#/*.yaml",
                "/#/**/*.yaml",
                "gone.yaml",
            ];
            self.random
                .pick(&choices)
                .replace('@', &start)
                .replace('#', &shared)
        });
        let files = Value::list(Vec::from_iter(files));
        let word = object! { "name": "word", "value": "$ARGOCD_APP_NAMESPACE" };
        let options = object! {
            "valueFiles": files.non_empty(),
            "ignoreMissingValueFiles": self.one_in(2).then_some(true),
            "values": self.one_in(5).then_some("word: text"),
            "valuesObject": self.one_in(5).then(|| object! { "word": "object" }),
            "parameters": self.one_in(6).then_some([word]),
        };
        options.non_empty()
    }

    /// A source whose folder holds Applications or a set.
    fn parent(&mut self, depth: usize) -> Value {
        let folder = format!("roots/{}", self.name());
        for file in ["one.yaml", "sub/two.json"]
            .into_iter()
            .take(1 + self.random.below(2))
        {
            let child = match self.one_in(3) {
                true => self.set(),
                false => self.application(depth + 1),
            };
            self.write(&format!("{folder}/{file}"), &child.to_string());
            if child["kind"] == "Application" && self.one_in(4) {
                let mut twin = self.application(2);
                twin.entry("metadata")
                    .set("name", &child["metadata"]["name"]);
                self.write(&format!("{folder}/p.yaml"), &twin.to_string());
            }
        }
        let mut source = self.at(&folder);
        source.set(
            "directory",
            (!self.one_in(4)).then(|| object! { "recurse": true }),
        );
        source
    }

    fn set(&mut self) -> Value {
        let (name, folder) = (self.name(), format!("found/{}", self.name()));
        for entry in ["one", "two", ".hidden"]
            .into_iter()
            .take(1 + self.random.below(3))
        {
            self.plain_files(&format!("{folder}/{entry}"));
            self.write(&format!("{folder}/{entry}/app.conf"), "team: web");
        }
        if self.one_in(3) {
            self.write(&format!("{folder}/linked"), "->one");
        }
        let mut git = object! { "repoURL": &self.case.url, "revision": "HEAD" };
        match self.one_in(2) {
            true => git.set("directories", [object! { "path": format!("{folder}/*") }]),
            false => git.set(
                "files",
                [object! { "path": format!("{folder}/[ot]*/app.conf") }],
            ),
        }
        let source = self.at("{{ .path.path }}");
        let template = application(
            &format!("{name}-{{{{ .path.basename }}}}"),
            vec![source],
            false,
        );
        let template = object! { "metadata": &template["metadata"], "spec": &template["spec"] };
        object! {
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": "ApplicationSet",
            "metadata": object! { "name": name },
            "spec": object! { "goTemplate": true, "generators": [object! { "git": git }], "template": template },
        }
    }

    fn application(&mut self, depth: usize) -> Value {
        let name = self.name();
        if depth < 2 && self.one_in(4) {
            return application(&name, vec![self.parent(depth)], true);
        }
        if !self.one_in(4) {
            return application(&name, vec![self.leaf(&name, None)], false);
        }
        let mut referred = self.at("");
        referred.remove("path");
        referred.set("ref", "shared");
        let mut sources = vec![
            referred,
            self.leaf(&name, Some("shared")),
            self.leaf(&name, Some("shared")),
        ];
        // Argo CD refuses two revisions of one repository in an Application that has a `ref`.
        sources
            .iter_mut()
            .for_each(|it| it.set("targetRevision", "main"));
        application(&name, sources, false)
    }
}

/// Only an Application that holds others needs to sync.
fn application(name: &str, mut sources: Vec<Value>, syncs: bool) -> Value {
    object! {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": object! { "name": name, "namespace": "argocd" },
        "spec": object! {
            "project": "default",
            "source": if sources.len() == 1 { sources.pop() } else { None },
            "sources": Value::from(sources).non_empty(),
            "destination": object! { "name": "in-cluster", "namespace": "argocd" },
            "syncPolicy": syncs.then(|| object! { "automated": object! {} }),
        },
    }
}
